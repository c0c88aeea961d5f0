package io.dogear.itests.state;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import io.dogear.ckpt.declared.DeclaredState;
import io.dogear.ckpt.declared.Variable;
import io.dogear.recovery.check.Job;
import io.dogear.testkit.Jobs;
import io.dogear.testkit.JobsExtension;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.RuntimeMXBean;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import javax.management.JMException;
import mpi.MPI;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(JobsExtension.class)
class ClocksTest {
  /** Reads every clock before and after a checkpoint, and names those that went backwards. */
  public static final class Timed {
    private static final RuntimeMXBean RUNTIME = ManagementFactory.getRuntimeMXBean();
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final LongSupplier THREAD_CPU = THREADS::getCurrentThreadCpuTime;
    private static final List<GarbageCollectorMXBean> COLLECTORS =
        ManagementFactory.getGarbageCollectorMXBeans();

    public static void main(String[] args) throws JMException {
      MPI.Init(args);
      Map<String, Long> before;
      if (args[0].equals("declared")) {
        DeclaredState state = DeclaredState.open();
        Variable<Object> saved = state.perRank("before", Object.class, null);
        if (!state.isResumed()) {
          saved.set(readAfterWork());
        }
        // Rank 0 may be past the first point when rank 1 asks for the checkpoint.
        for (int i = 0; i < 2; i++) {
          state.point();
          MPI.COMM_WORLD.barrier();
        }
        @SuppressWarnings("unchecked")
        Map<String, Long> restored = (Map<String, Long>) saved.get();
        before = restored;
      } else {
        before = readAfterWork();
        MPI.COMM_WORLD.barrier();
      }
      Map<String, Long> after = read();
      after.entrySet().removeIf(clock -> clock.getValue() >= before.get(clock.getKey()));
      System.out.println("backwards: " + after.keySet() + ", in step: " + areInStep());
      MPI.Finalize();
    }

    /** Uses more CPU time than a restart takes, so that a counter that starts anew is lower. */
    private static Map<String, Long> readAfterWork() throws JMException {
      for (int i = 0; i < 3; i++) {
        System.gc();
      }
      long until = THREAD_CPU.getAsLong() + 800_000_000L * MPI.COMM_WORLD.getRank();
      while (THREAD_CPU.getAsLong() < until) {
        Thread.onSpinWait();
      }
      return read();
    }

    private static Map<String, Long> read() throws JMException {
      OperatingSystemMXBean system =
          (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
      long id = Thread.currentThread().threadId();
      ProcessHandle.Info info = ProcessHandle.current().info();
      Map<String, Long> clocks = new TreeMap<>();
      clocks.put("nanoTime", System.nanoTime());
      clocks.put("uptime", RUNTIME.getUptime());
      clocks.put("since the JVM's start", -RUNTIME.getStartTime());
      clocks.put("since the process's start", -info.startInstant().orElseThrow().toEpochMilli());
      clocks.put("process", system.getProcessCpuTime());
      clocks.put("process handle", info.totalCpuDuration().orElseThrow().toNanos());
      clocks.put("thread", THREAD_CPU.getAsLong());
      clocks.put("thread by id", THREADS.getThreadCpuTime(new long[] {id})[0]);
      clocks.put("user", THREADS.getThreadUserTime(id));
      clocks.put(
          "attribute",
          (Long)
              ManagementFactory.getPlatformMBeanServer()
                  .getAttribute(system.getObjectName(), "ProcessCpuTime"));
      clocks.put(
          "collections",
          COLLECTORS.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum());
      return clocks;
    }

    /** With one clock, no message arrives before it was sent. */
    private static boolean areInStep() {
      int other = 1 - MPI.COMM_WORLD.getRank();
      double[] sent = new double[1];
      boolean inStep = true;
      for (int i = 0; i < 200; i++) {
        MPI.COMM_WORLD.send(new double[] {MPI.wtime()}, 1, MPI.DOUBLE, other, 0);
        MPI.COMM_WORLD.recv(sent, 1, MPI.DOUBLE, other, 0);
        inStep &= sent[0] <= MPI.wtime();
      }
      return inStep;
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"transparent", "declared"})
  void noClockRunsBackwardsAndTheRanksStayInStep(String mode, Jobs jobs) {
    Job job = jobs.of(2, Timed.class, mode);
    job.run("--every", "never", "--at", "1:2:stop").expect(75);
    job.run("--every", "never").expect(0);
    assertThat(job.events("resuming")).hasSize(1);
    assertThat(job.outputs()).containsOnly("backwards: [], in step: true\n");
  }
}
