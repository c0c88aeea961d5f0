package io.dogear.itests.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import io.dogear.testkit.Jobs;
import io.dogear.testkit.JobsExtension;
import java.util.ArrayList;
import java.util.List;
import mpi.MPI;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(JobsExtension.class)
class SmallHeapTest {
  /** Rank 0 sends far more than rank 1's heap holds, while rank 1 sleeps. */
  public static final class Flood {
    public static void main(String[] args) throws InterruptedException {
      MPI.Init(args);
      MPI.COMM_WORLD.barrier();
      long sum = 0;
      for (int length : new int[] {1, 4096}) {
        int[] item = new int[length];
        for (int i = 0; i < (length == 1 ? 600_000 : 8000); i++) {
          if (MPI.COMM_WORLD.getRank() == 0) {
            item[0] = 1;
            MPI.COMM_WORLD.send(item, length, MPI.INT, 1, 0);
          } else {
            Thread.sleep(i == 0 ? 1000 : 0);
            MPI.COMM_WORLD.recv(item, length, MPI.INT, 0, 0);
            sum += item[0];
          }
        }
      }
      System.out.println(sum);
      MPI.Finalize();
    }
  }

  @Tag("slow")
  @Test
  void unreceivedMessagesFitTheHeapThatARankResumesWith(Jobs jobs) {
    Job job = jobs.of(2, Flood.class);
    job.run("--every", "never", "--at", "0:1:stop", "-J-Xmx1g").expect(75);
    job.run("--every", "never", "-J-Xmx48m").expect(0);
    assertThat(job.output(1)).isEqualTo("608000\n");
  }

  /** Rank 1 is saved with 80 MB of messages that it has not received. */
  public static final class Backlog {
    private static final int ITEMS = 10_000;

    public static void main(String[] args) {
      MPI.Init(args);
      int[] item = new int[2000];
      long sum = 0;
      for (int i = 0; MPI.COMM_WORLD.getRank() == 0 && i < ITEMS; i++) {
        item[i % item.length] = i;
        MPI.COMM_WORLD.send(item, item.length, MPI.INT, 1, 0);
      }
      MPI.COMM_WORLD.barrier();
      MPI.COMM_WORLD.barrier();
      for (int i = 0; MPI.COMM_WORLD.getRank() == 1 && i < ITEMS; i++) {
        MPI.COMM_WORLD.recv(item, item.length, MPI.INT, 0, 0);
        sum += item[i % item.length];
      }
      System.out.println(sum);
      MPI.Finalize();
    }
  }

  @Tag("slow")
  @Test
  void savedMessagesMayTakeMoreThanTheNewHeap(Jobs jobs) {
    Job job = jobs.of(2, Backlog.class);
    job.run("--every", "never", "--at", "1:3:stop", "-J-Xmx1g").expect(75);
    job.run("--every", "never", "-J-Xmx48m").expect(0);
    assertThat(job.output(1)).isEqualTo("49995000\n");
  }

  /** Rank 1 has filled its heap when a message that it has not asked for comes. */
  public static final class Full {
    private static final int BYTES = 250_000;

    public static void main(String[] args) throws Exception {
      MPI.Init(args);
      byte[] item = new byte[BYTES];
      int[] word = new int[1];
      if (MPI.COMM_WORLD.getRank() == 0) {
        MPI.COMM_WORLD.recv(word, 1, MPI.INT, 1, 0);
        for (byte i = 1; i <= 12; i++) {
          item[BYTES - 1] = i;
          MPI.COMM_WORLD.send(item, BYTES, MPI.BYTE, 1, 1);
        }
        MPI.COMM_WORLD.send(new int[] {42}, 1, MPI.INT, 1, 2);
      } else {
        receiveWithAFullHeap(item, word);
      }
      MPI.COMM_WORLD.barrier();
      org.crac.Core.checkpointRestore();
      MPI.Finalize();
    }

    private static void receiveWithAFullHeap(byte[] item, int[] word) {
      List<byte[]> ballast = new ArrayList<>(1000);
      try {
        while (true) {
          ballast.add(new byte[BYTES]);
        }
      } catch (OutOfMemoryError full) {
        for (int i = 0; i < 6; i++) {
          ballast.removeLast();
        }
      }
      MPI.COMM_WORLD.send(word, 1, MPI.INT, 0, 0);
      try {
        MPI.COMM_WORLD.recv(new int[1], 1, MPI.INT, 0, 2);
      } catch (OutOfMemoryError e) {
        ballast.clear();
        System.out.print("no room; ");
      }
      MPI.COMM_WORLD.recv(word, 1, MPI.INT, 0, 2);
      System.out.print(word[0]);
      for (int i = 0; i < 12; i++) {
        MPI.COMM_WORLD.recv(item, BYTES, MPI.BYTE, 0, 1);
        System.out.print(" " + item[BYTES - 1]);
      }
    }
  }

  @Test
  void aFrameThatFoundNoRoomArrivesOnceAndCheckpointsGoOn(Jobs jobs) {
    Job job = jobs.of(2, Full.class);
    job.run("--every", "never", "-J-Xmx64m", "-J-XX:+UseSerialGC").expect(0);
    assertThat(job.output(1)).isEqualTo("no room; 42 1 2 3 4 5 6 7 8 9 10 11 12");
    assertThat(job.events("committed")).isNotEmpty();
  }
}
