package io.dogear.itests.natives;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import io.dogear.testkit.Jobs;
import io.dogear.testkit.JobsExtension;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import mpi.MPI;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(JobsExtension.class)
class MappingsAndLocksTest {
  @Test
  void compressedMappedAndLockedFilesEndAsInAnUnbrokenRun(Jobs jobs) throws Exception {
    Job unbroken = jobs.of(1, MappingUser.class);
    unbroken.run("--every", "never").expect(0);
    assertThat(unbroken.output(0)).endsWith(", 2]\n1\n1\n").doesNotContain(", 0]");

    Job killed = jobs.of(1, MappingUser.class);
    killed.run("--every", "never", "--at", "0:2:kill", "--at", "0:4", "--at", "0:5:kill").expect(0);
    assertThat(killed.events("declined")).isEmpty();
    assertThat(killed.events("resuming")).hasSize(2);
    assertThat(killed.output(0)).isEqualTo(unbroken.output(0));
    for (String name : "output.gz output.zip locked grid final original field".split(" ", -1)) {
      assertThat(killed.home().resolve(name)).hasSameBinaryContentAs(unbroken.home().resolve(name));
    }
  }

  /** Both ranks map one file, or one rank maps a file that the other has only prepared. */
  public static final class Sharer {
    public static void main(String[] args) throws Exception {
      MPI.Init(args);
      boolean maps = MPI.COMM_WORLD.getRank() == 0 || args[0].equals("both");
      if (!maps) {
        Files.write(Path.of("grid"), new byte[10_000]);
      }
      MPI.COMM_WORLD.barrier();
      ByteBuffer grid =
          maps ? MappingUser.map("grid", FileChannel.MapMode.READ_WRITE) : ByteBuffer.allocate(8);
      for (int step = 0; step < 6; step++) {
        grid.putInt(0, grid.getInt(0) + 1);
        MPI.COMM_WORLD.barrier();
      }
      System.out.println(grid.getInt(0));
      MPI.Finalize();
    }
  }

  @Test
  @Tag("slow")
  void aMappedFileMayBeUsedByOneRankAtATime(Jobs jobs) {
    Job one = jobs.of(2, Sharer.class, "one");
    one.run("--every", "never", "--at", "0:4:kill").expect(0);
    assertThat(one.events("resuming")).hasSize(1);
    assertThat(one.outputs()).containsOnly("6\n");

    Job both = jobs.of(2, Sharer.class, "both");
    assertThat(both.run("--every", "never", "--at", "0:4").expect(0).err())
        .containsPattern("declined.*/grid, which rank \\d has mapped for writing");
  }

  /** Holds a lock on a file that it only reads. */
  public static final class Locker {
    public static void main(String[] args) throws Exception {
      MPI.Init(args);
      try (FileChannel channel = FileChannel.open(Path.of("input"));
          FileLock lock = channel.lock(0, 1, true)) {
        MPI.COMM_WORLD.barrier();
        System.out.println(lock.isValid());
      }
      MPI.Finalize();
    }
  }

  @Test
  @Tag("slow")
  void aRestartIsRefusedWhileAnotherProcessHasTheLock(Jobs jobs) throws Exception {
    Job job = jobs.of(1, Locker.class);
    Path input = Files.writeString(job.home().resolve("input"), "text");
    job.run("--every", "never", "--at", "0:2:stop").expect(75);
    try (FileChannel channel = FileChannel.open(input, StandardOpenOption.WRITE);
        FileLock _ = channel.lock()) {
      Result refused = job.run();
      assertThat(refused.code()).isNotZero();
      assertThat(refused.err()).containsPattern("lock on .*/input.*another process holds it");
    }
    job.run().expect(0);
    assertThat(job.output(0)).isEqualTo("true\n");
  }
}
