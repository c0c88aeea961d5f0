package io.dogear.itests.files;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.MPI;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class LockedCounterTest {
  @TempDir Path temp;

  /**
   * Each rank adds 1 to a counter under the lock of an empty file. Rank 1 waits for rank 0's turn
   * inside a class initialiser, where it can't be saved, and takes its own turn there.
   */
  public static final class Counter {
    private static final class LateTurn {
      static final int COUNT = await();

      private static int await() {
        try {
          Files.createFile(Path.of("waiting"));
          while (Files.size(Path.of("counter")) == 0) {
            Thread.onSpinWait();
          }
          return takeTurn();
        } catch (IOException e) {
          throw new IllegalStateException(e);
        }
      }
    }

    private static RandomAccessFile counter;

    static int takeTurn() throws IOException {
      try (FileChannel channel = FileChannel.open(Path.of("lock"), CREATE, WRITE);
          FileLock _ = channel.lock()) {
        counter.seek(0);
        int count = Math.max(0, counter.read()) + 1;
        counter.seek(0);
        counter.write(count);
        return count;
      }
    }

    public static void main(String[] args) throws Exception {
      MPI.Init(args);
      counter = new RandomAccessFile("counter", "rw");
      if (MPI.COMM_WORLD.getRank() == 0) {
        while (Files.notExists(Path.of("waiting"))) {
          Thread.onSpinWait();
        }
        MPI.COMM_SELF.barrier();
        System.out.println(takeTurn());
      } else {
        System.out.println(LateTurn.COUNT);
      }
      MPI.COMM_WORLD.barrier();
      MPI.Finalize();
    }
  }

  @Test
  void aTurnAfterThatOfASavedRankDeclinesTheCheckpoint() {
    try (Job job = new Job(temp, 2, Counter.class)) {
      assertThat(job.run("--every", "never", "--at", "0:2:kill").expect(0).err())
          .containsPattern("declined.*its turn on file .*/counter after rank 0");
      assertThat(job.events("committed")).isEmpty();
    }
    assertThat(temp.resolve("counter")).hasBinaryContent(new byte[] {2});
  }
}
