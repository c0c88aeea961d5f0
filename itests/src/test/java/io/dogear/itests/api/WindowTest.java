package io.dogear.itests.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.ckpt.Declined;
import io.dogear.ckpt.declared.Block;
import io.dogear.ckpt.declared.DeclaredState;
import io.dogear.ckpt.declared.GlobalArray;
import io.dogear.ckpt.declared.Variable;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import io.dogear.testkit.Jobs;
import io.dogear.testkit.JobsExtension;
import java.lang.invoke.VarHandle;
import java.nio.DoubleBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import mpi.Datatype;
import mpi.Group;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Win;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(JobsExtension.class)
class WindowTest {
  private static final Intracomm WORLD = MPI.COMM_WORLD;
  private static final List<String> PASSED =
      List.of("rank 0 passed\n", "rank 1 passed\n", "rank 2 passed\n");

  @Test
  void everyMethodBehavesAsDocumentedAfterAKillInTheConstructor(Jobs jobs) {
    Job job = jobs.of(3, WindowTour.class);
    job.run("--at", "0:2:kill").expect(0);
    assertThat(job.outputs()).isEqualTo(PASSED);
    assertThat(job.events("resuming")).hasSize(1);
  }

  @Test
  @Tag("full")
  void aJobCanBeKilledInEachOfItsFirstCalls(Jobs jobs) {
    Job job = jobs.of(3, WindowTour.class);
    job.run("--max-restarts", "1000", "--at", "0:3-40:kill").expect(0);
    assertThat(job.outputs()).isEqualTo(PASSED);
    assertThat(job.events("resuming")).hasSizeGreaterThan(25);
  }

  /**
   * Rank 0 makes no call until the others have finished. They add to a long array of its window,
   * from several threads, and count under its exclusive lock.
   */
  public static final class Busy {
    static final int ROUNDS = 150;
    static final int THREADS = 2;
    private static final int CELLS = 20_000;

    public static void main(String[] args) throws InterruptedException {
      MPI.Init(args);
      LongBuffer memory = MPI.newLongBuffer(WORLD.getRank() == 0 ? CELLS + 1 : 0);
      Win win = new Win(memory, memory.capacity(), 1, MPI.INFO_NULL, WORLD);
      long counts = (long) ROUNDS * (WORLD.getSize() - 1);
      if (WORLD.getRank() == 0) {
        while (memory.get(CELLS) < counts) {
          VarHandle.fullFence();
          LockSupport.parkNanos(100_000);
        }
      } else {
        addOnThreads(win);
        count(win);
      }
      win.free();
      if (WORLD.getRank() == 0) {
        System.out.println(
            IntStream.rangeClosed(0, CELLS).mapToObj(memory::get).distinct().toList());
      }
      MPI.Finalize();
    }

    private static void addOnThreads(Win win) throws InterruptedException {
      long[] ones = new long[CELLS];
      Arrays.fill(ones, 1);
      Runnable add =
          () -> {
            for (int round = 0; round < ROUNDS; round++) {
              win.accumulate(
                  LongBuffer.wrap(ones), CELLS, MPI.LONG, 0, 0, CELLS, MPI.LONG, MPI.SUM);
              if (round % 10 == 0) {
                win.flush(0);
              }
            }
          };
      win.lock(MPI.LOCK_SHARED, 0, 0);
      List<Thread> threads = Stream.generate(() -> new Thread(add)).limit(THREADS).toList();
      threads.forEach(Thread::start);
      for (Thread thread : threads) {
        thread.join();
      }
      win.unlock(0);
    }

    private static void count(Win win) {
      LongBuffer value = MPI.newLongBuffer(1);
      for (int round = 0; round < ROUNDS; round++) {
        win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
        win.get(value, 1, MPI.LONG, 0, CELLS, 1, MPI.LONG);
        win.flush(0);
        win.put(value.put(0, value.get(0) + 1), 1, MPI.LONG, 0, CELLS, 1, MPI.LONG);
        win.unlock(0);
      }
    }
  }

  @Test
  @Tag("slow")
  void aTargetThatComputesIsServedAndEachAccessCountsOnceAcrossKills(Jobs jobs) {
    Job job = jobs.of(3, Busy.class);
    job.run("--at", "1:100:kill=0", "--at", "1:500:kill=2").expect(0);
    assertThat(job.events("resuming")).hasSize(2);
    assertThat(job.output(0).strip())
        .isEqualTo(List.of(2 * Busy.THREADS * Busy.ROUNDS, 2 * Busy.ROUNDS).toString());
  }

  @Test
  @Tag("slow")
  void threadsAddToEveryKindOfMemoryExactlyOnceAcrossKills(Jobs jobs) {
    Job job = jobs.of(2, WindowsOverAllMemory.class, "6");
    job.run("--at", "0:60:kill", "--at", "1:200:kill=0").expect(0);
    assertThat(job.outputs()).isEqualTo(PASSED.subList(0, 2));
    assertThat(job.events("resuming")).isNotEmpty();
  }

  /** Rank 1's access is far longer than a channel, and rank 1 is saved before its fence. */
  public static final class Columns {
    static final int ROWS = 1 << 20;

    public static void main(String[] args) {
      MPI.Init(args);
      DoubleBuffer memory = MPI.newDoubleBuffer(2 * ROWS);
      Win win = new Win(memory, 2 * ROWS, 1, MPI.INFO_NULL, WORLD);
      win.fence(0);
      DoubleBuffer fetched = MPI.newDoubleBuffer(ROWS);
      if (WORLD.getRank() == 1) {
        Datatype column = Datatype.createVector(ROWS, 1, 2, MPI.DOUBLE);
        column.commit();
        DoubleBuffer halves =
            DoubleBuffer.wrap(DoubleStream.generate(() -> 0.5).limit(ROWS).toArray());
        win.getAccumulate(
            halves, ROWS, MPI.DOUBLE, fetched, ROWS, MPI.DOUBLE, 0, 1, 1, column, MPI.SUM);
      }
      win.fence(0);
      System.out.println(sum(memory) + " " + sum(fetched));
      MPI.Finalize();
    }

    private static double sum(DoubleBuffer values) {
      return IntStream.range(0, values.capacity()).mapToDouble(values::get).sum();
    }
  }

  @Test
  @Tag("slow")
  void inspectListsAnAccessInFlightOnceWithItsDatatype(Jobs jobs) {
    Job job = jobs.of(2, Columns.class);
    job.script().checkpointAt(1, 4).stop();
    assertThat(job.command("inspect").expect(0).out())
        .contains("1 one-sided operation in flight", "vector(", "0.5, 0.5")
        .containsPattern(
            "rank 1 -> rank 0  window \\w{16}  getAccumulate SUM  at byte 8  count 1  size 8388608");
    assertThat(job.command("inspect", "--json").json().getArray("accesses").getObject(0))
        .containsEntry("origin", 1)
        .containsEntry("operation", "getAccumulate")
        .containsEntry("operator", "SUM");
    job.resume();
    assertThat(job.outputs()).containsExactly(Columns.ROWS / 2.0 + " 0.0\n", "0.0 0.0\n");
  }

  /** Waits that nothing can end. */
  public static final class Stuck {
    public static void main(String[] args) {
      MPI.Init(args);
      int rank = WORLD.getRank();
      Win win = new Win(MPI.newIntBuffer(1), 1, 1, MPI.INFO_NULL, WORLD);
      if (args[0].equals("locks")) {
        win.lock(MPI.LOCK_EXCLUSIVE, rank, 0);
        WORLD.barrier();
        win.lock(rank == 0 ? MPI.LOCK_SHARED : MPI.LOCK_EXCLUSIVE, 1 - rank, 0);
      } else if (rank == 1) {
        win.fence(0);
      }
      MPI.Finalize();
    }
  }

  @Test
  @Tag("slow")
  void aDeadlockOfLocksSaysWhoHoldsAndWhoWaits(Jobs jobs) {
    assertThat(jobs.of(2, Stuck.class, "locks").run("--deadlock-after=1ms").expect(1).err())
        .contains(
            "rank 0: thread 'main' waits in lock for a shared lock on rank 1's window",
            "rank 0: This rank holds the exclusive lock on rank 0's window.",
            "rank 1: thread 'main' waits in lock for the exclusive lock on rank 0's window");
  }

  @Test
  @Tag("slow")
  void aFenceFailsIfARankIsInFinalize(Jobs jobs) {
    Job job = jobs.of(2, Stuck.class, "fence");
    assertThat(job.run().expect(MPI.ERR_OTHER).err() + job.errors(1))
        .contains("the window's fence will never come, because world rank 0 is in MPI.Finalize");
  }

  /** Rank 1's put sticks out of rank 0's window, whose errors are fatal. */
  public static final class Stray {
    public static void main(String[] args) {
      MPI.Init(args);
      Win win = new Win(MPI.newIntBuffer(1), 1, 1, MPI.INFO_NULL, WORLD);
      win.fence(0);
      if (WORLD.getRank() == 1) {
        win.put(MPI.newIntBuffer(2), 2, MPI.INT, 0, 0, 2, MPI.INT);
      }
      win.fence(0);
      MPI.Finalize();
    }
  }

  @Test
  @Tag("slow")
  void aFatalErrorWaitsForAScriptedKillAndComesAgainAfterIt(Jobs jobs) {
    Job job = jobs.of(2, Stray.class);
    assertThat(job.run("--at", "0:2:kill").expect(MPI.ERR_RMA_RANGE).err() + job.errors(1))
        .contains("the put of 2 x INT at bytes 0 to 7 lies outside rank 0's window");
    assertThat(job.events("resuming")).hasSize(1);
  }

  /** In each step, each rank draws a ticket from rank 0, which is far ahead of the others. */
  public static final class Declared {
    static final int STEPS = 40;

    public static void main(String[] args) throws InterruptedException {
      MPI.Init(args);
      boolean locksLate = args[0].equals("late");
      int rank = WORLD.getRank();
      LongBuffer memory = MPI.newLongBuffer(1);
      DeclaredState state = DeclaredState.open();
      Variable<Integer> step = state.shared("step", Integer.class, 0);
      Variable<Long> drawn = state.perRank("drawn", Long.class, 0L);
      state.array(
          GlobalArray.of("counters", long.class, WORLD.getSize()),
          Block.at(rank).sized(1).in(() -> memory));
      Win win = new Win(memory, 1, 1, MPI.INFO_NULL, WORLD);
      if (!locksLate) {
        win.lockAll(0);
      }
      LongBuffer ticket = MPI.newLongBuffer(1);
      for (; step.get() < STEPS; step.set(step.get() + 1)) {
        state.point();
        if (locksLate && step.get() == 0) {
          win.lockAll(0);
        }
        win.fetchAndOp(MPI.newLongBuffer(1).put(0, 1), ticket, MPI.LONG, 0, 0, MPI.SUM);
        win.flush(0);
        drawn.set(drawn.get() + ticket.get(0));
        Thread.sleep(rank);
        if (step.get() == STEPS / 2 + 5) {
          WORLD.barrier();
        }
      }
      win.unlockAll();
      win.free();
      long[] sum = {drawn.get()};
      WORLD.allReduce(sum, 1, MPI.LONG, MPI.SUM);
      System.out.println(memory.get(0) + " " + sum[0]);
      MPI.Finalize();
    }
  }

  @Test
  @Tag("slow")
  void aDeclaredJobIsSavedOnceAllRanksOfItsWindowStandAtThePoint(Jobs jobs) {
    Job job = jobs.of(3, Declared.class, "early");
    job.run("--at", "2:20:kill").expect(0);
    int tickets = 3 * Declared.STEPS;
    assertThat(job.events("resuming")).hasSize(1);
    assertThat(job.output(0)).isEqualTo(tickets + " " + tickets * (tickets - 1) / 2 + "\n");
  }

  /** Rank 1 draws a ticket in its set-up, which a restart would draw a second time. */
  public static final class DrawsInSetUp {
    public static void main(String[] args) throws InterruptedException {
      MPI.Init(args);
      LongBuffer memory = MPI.newLongBuffer(1);
      DeclaredState state = DeclaredState.open();
      state.array(
          GlobalArray.of("counters", long.class, WORLD.getSize()),
          Block.at(WORLD.getRank()).sized(1).in(() -> memory));
      Win win = new Win(memory, 1, 1, MPI.INFO_NULL, WORLD);
      if (WORLD.getRank() == 1) {
        // Rank 0 is at its point by then, unless the host is very busy.
        Thread.sleep(state.isResumed() ? 500 : 0);
        win.lock(MPI.LOCK_SHARED, 0, 0);
        win.fetchAndOp(
            MPI.newLongBuffer(1).put(0, 1), MPI.newLongBuffer(1), MPI.LONG, 0, 0, MPI.SUM);
        win.unlock(0);
      }
      state.checkpoint("drawn");
      win.free();
      MPI.Finalize();
    }
  }

  @Test
  @Tag("slow")
  void aRestartIsRefusedIfSetUpChangesAnotherRanksRestoredWindow(Jobs jobs) {
    Job job = jobs.of(2, DrawsInSetUp.class);
    job.run().expect(0);
    assertThat(job.run("--from", "drawn").err()).contains("changed [counters]", "rank 0");
  }

  /** Rank 0 is in an exposure epoch at each point, but rank 1 has completed only at the second. */
  public static final class WaitsAfterThePoint {
    public static void main(String[] args) {
      MPI.Init(args);
      boolean target = WORLD.getRank() == 0;
      Group other = WORLD.getGroup().incl(new int[] {target ? 1 : 0});
      Win win = new Win(MPI.newLongBuffer(1), 1, 1, MPI.INFO_NULL, WORLD);
      DeclaredState state = DeclaredState.open();
      if (target) {
        win.post(other, 0);
      }
      state.point();
      if (!target) {
        win.start(other, 0);
        win.complete();
      }
      try {
        state.checkpoint("completed");
      } catch (Declined e) {
        System.out.println(e.getMessage());
      }
      if (target) {
        win.waitFor();
      }
      win.free();
      MPI.Finalize();
    }
  }

  @Test
  @Tag("slow")
  void aDeclaredJobDeclinesWithACompleteThatARestartWouldLose(Jobs jobs) {
    Job job = jobs.of(2, WaitsAfterThePoint.class);
    assertThat(job.run().expect(0).err()).contains("another rank has called complete");
    assertThat(job.events("committed")).isEmpty();
  }

  @Test
  @Tag("slow")
  void aDeclaredJobDeclinesWithALockThatSetUpWouldNotTakeAgain(Jobs jobs) {
    Job job = jobs.of(3, Declared.class, "late");
    Result result = job.run("--at", "2:20:kill").expect(0);
    assertThat(result.err()).contains("the rank has called lockAll, but at its first point");
    assertThat(job.events("committed")).isEmpty();
  }
}
