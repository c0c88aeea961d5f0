package io.dogear.recovery.scheduler;

import io.dogear.recovery.launch.cluster.HostSlots;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a batch scheduler has given to the batch job that this process is in. */
public interface Allocation {
  /** The allocation that an environment describes, if any. Asks the scheduler nothing. */
  static @Nullable Allocation of(Map<String, String> environment) {
    // The innermost comes first: Flux can run inside any job, and Slurm can set PBS's variables.
    if (environment.containsKey("FLUX_URI")) {
      return new FluxAllocation(environment, SchedulerCommands.REAL);
    } else if (environment.containsKey("SLURM_JOB_ID")
        && environment.containsKey("SLURM_TASKS_PER_NODE")) {
      return new SlurmAllocation(environment, SchedulerCommands.REAL);
    } else if (environment.containsKey("PBS_JOBID") && environment.containsKey("PBS_NODEFILE")) {
      return new PbsAllocation(environment, SchedulerCommands.REAL);
    } else if (environment.containsKey("LSB_JOBID")) {
      return new LsfAllocation(environment, SchedulerCommands.REAL);
    } else if (environment.containsKey("SGE_JOB_SPOOL_DIR") && environment.containsKey("JOB_ID")) {
      return new GridEngineAllocation(environment, SchedulerCommands.REAL);
    }
    return null;
  }

  /** The scheduler's name, for messages. */
  String scheduler();

  /** The batch job's id, which stays the same if the scheduler runs the job again. */
  @Nullable String jobId();

  /** Whether the scheduler may have run this batch job before. */
  boolean mayBeRequeued();

  /**
   * The hosts, each with at least one slot. None if the job has no hosts to start ranks on.
   *
   * @throws IOException if the scheduler does not say
   */
  List<HostSlots> hosts() throws IOException;

  /** The number of ranks that the user has asked the scheduler for, or 0 if that is unknown. */
  default int tasks(List<HostSlots> hosts) throws IOException {
    return HostSlots.total(hosts);
  }

  /** The command that starts ranks on this many hosts, or null to start them all here. */
  default @Nullable String launcher(int hosts) {
    return hosts > 1 ? "mpirun" : null;
  }

  /**
   * The time until the scheduler ends the batch job, or null if it never will.
   *
   * @throws IOException if the scheduler does not say
   */
  @Nullable Duration timeLeft() throws IOException;

  /**
   * The time that is left by the job's environment variables, or null if they do not say. They know
   * of no change to the limit, and of no suspension.
   */
  default @Nullable Duration timeLeftByEnvironment() {
    return null;
  }

  /**
   * A way to run a task where it gets the signals that the scheduler keeps from the batch script,
   * or null if there are no such signals.
   */
  default @Nullable ProcessBuilder amongSignalledTasks(List<String> task) {
    return null;
  }
}
