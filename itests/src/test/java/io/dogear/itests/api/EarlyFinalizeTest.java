package io.dogear.itests.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import io.dogear.testkit.Jobs;
import io.dogear.testkit.JobsExtension;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(JobsExtension.class)
class EarlyFinalizeTest {
  private static final int LARGE = 1 << 18;

  /** Rank 0 leaves at once. Rank 1 waits for it in every way, and rank 2 in the collectives. */
  public static final class Abandoned {
    public static void main(String[] args) throws InterruptedException {
      MPI.Init(args);
      Intracomm world = MPI.COMM_WORLD;
      world.setErrhandler(MPI.ERRORS_RETURN);
      int[] one = {7};
      int[] large = new int[LARGE];
      if (world.getRank() == 0) {
        world.send(one, 1, MPI.INT, 1, 1);
        large[LARGE - 1] = 8;
        world.iSend(large, LARGE, MPI.INT, 1, 2).free();
        world.iRecv(new int[LARGE], LARGE, MPI.INT, 1, 3).free();
        MPI.Finalize();
        return;
      }
      report("barrier", () -> MPI.COMM_WORLD.barrier());
      report("bcast", () -> MPI.COMM_WORLD.bcast(one, 1, MPI.INT, 0));
      report("dup", () -> MPI.COMM_WORLD.dup());
      if (world.getRank() == 2) {
        world.recv(one, 1, MPI.INT, 1, 4);
        Thread.sleep(700);
        world.send(one, 1, MPI.INT, 1, 5);
      } else {
        waitInEveryWay(world, one, large);
      }
      MPI.Finalize();
    }

    private static void waitInEveryWay(Intracomm world, int[] one, int[] large) {
      Map<String, Runnable> waits = new TreeMap<>();
      waits.put("a recv", () -> world.recv(one, 1, MPI.INT, 0, 9));
      waits.put("b probe", () -> world.probe(0, 9));
      waits.put("c send", () -> world.send(large, LARGE, MPI.INT, 0, 9));
      waits.put("d sSend", () -> world.sSend(one, 1, MPI.INT, 0, 9));
      waits.put("e waitFor", () -> world.iRecv(one, 1, MPI.INT, 0, 9).waitFor());
      waits.put("f sent before", () -> world.recv(one, 1, MPI.INT, 0, 1));
      waits.put("g announced before", () -> world.recv(large, LARGE, MPI.INT, 0, 2));
      waits.put("h posted before", () -> world.send(large, LARGE, MPI.INT, 0, 3));
      waits.put(
          "i one of two",
          () -> {
            world.send(one, 1, MPI.INT, 2, 4);
            Request never = world.iRecv(new int[1], 1, MPI.INT, 0, 9);
            Request.waitAny(new Request[] {never, world.iRecv(one, 1, MPI.INT, MPI.ANY_SOURCE, 5)});
            never.cancel();
            never.waitFor();
          });
      waits.put("j own thread", () -> receiveFromOwnThread(world));
      waits.put("k any", () -> world.recv(one, 1, MPI.INT, MPI.ANY_SOURCE, 9));
      waits.forEach(Abandoned::report);
      System.out.println("got " + one[0] + " " + large[LARGE - 1]);
    }

    private static void receiveFromOwnThread(Intracomm world) {
      Thread.ofPlatform()
          .start(
              () -> {
                try {
                  Thread.sleep(1200);
                } catch (InterruptedException e) {
                  throw new IllegalStateException(e);
                }
                world.send(new int[1], 1, MPI.INT, 1, 6);
              });
      world.recv(new int[1], 1, MPI.INT, MPI.ANY_SOURCE, 6);
    }

    private static void report(String name, Runnable wait) {
      try {
        wait.run();
        System.out.println(name + ": done");
      } catch (MPIException e) {
        String text = e.getMessage();
        System.out.println(
            name + ": " + text.substring(text.indexOf("because") + 8, text.indexOf(". Look")));
      }
    }
  }

  @Test
  void everyWaitForARankInFinalizeFailsAndNoOtherDoesAlsoAfterARestart(Jobs jobs) {
    Job job = jobs.of(3, Abandoned.class);
    job.run("--every", "never", "--at", "1:3:kill").expect(0);
    assertThat(job.events("resuming")).hasSize(1);
    List<String> lines = new ArrayList<>();
    for (String name : List.of("barrier", "bcast", "dup")) {
      lines.add(name + ": world rank 0 is in MPI.Finalize");
    }
    assertThat(job.output(2).lines()).containsExactlyElementsOf(lines);
    for (String name : List.of("a recv", "b probe", "c send", "d sSend", "e waitFor")) {
      lines.add(name + ": world rank 0 is in MPI.Finalize");
    }
    lines.addAll(
        List.of(
            "f sent before: done",
            "g announced before: done",
            "h posted before: done",
            "i one of two: done",
            "j own thread: done",
            "k any: all 2 ranks that could send it are in MPI.Finalize",
            "got 7 8"));
    assertThat(job.output(1).lines()).containsExactlyElementsOf(lines);
  }

  /** Every rank finalizes in a hook. Rank 1 leaves a daemon thread behind in a receive. */
  public static final class Hooked {
    public static void main(String[] args) throws InterruptedException {
      MPI.Init(args);
      Runnable hook =
          () -> {
            MPI.Finalize();
            System.out.println("finalized");
          };
      Runtime.getRuntime().addShutdownHook(new Thread(hook));
      MPI.COMM_WORLD.barrier();
      if (MPI.COMM_WORLD.getRank() == 0) {
        System.exit(0);
      }
      Thread.ofPlatform().daemon().start(() -> MPI.COMM_WORLD.recv(new int[1], 1, MPI.INT, 0, 0));
      Thread.sleep(1500);
    }
  }

  /** Both ranks are on their way out while the message log of a checkpoint is first written. */
  public static final class Leaving {
    public static void main(String[] args) {
      MPI.Init(args);
      Runtime.getRuntime().addShutdownHook(new Thread(MPI::Finalize));
      if (MPI.COMM_WORLD.getRank() == 1) {
        MPI.COMM_WORLD.send(new int[1], 1, MPI.INT, 0, 0);
        MPI.COMM_WORLD.send(new int[1], 1, MPI.INT, 0, 1);
        MPI.COMM_WORLD.recv(new int[1], 1, MPI.INT, 0, 2);
      } else {
        MPI.COMM_WORLD.recv(new int[1], 1, MPI.INT, 1, 1);
        MPI.COMM_WORLD.send(new int[1], 1, MPI.INT, 1, 2);
      }
    }
  }

  @Test
  void aCheckpointIsWrittenWhileItsRanksFinalizeInHooks(Jobs jobs) {
    Job job = jobs.of(2, Leaving.class);
    job.run("--every", "never", "--at", "0:2:kill").expect(0);
    assertThat(job.events("resuming")).hasSize(1);
  }

  @Test
  void aShutdownHookMayFinalizeAndADaemonThreadMayGoOnWaiting(Jobs jobs) {
    Job job = jobs.of(2, Hooked.class);
    job.run("--every", "never", "--at", "1:2:kill").expect(0);
    assertThat(job.outputs()).containsExactly("finalized\n", "finalized\n");
  }
}
