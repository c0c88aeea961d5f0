package io.dogear.recovery.supervisor;

import io.dogear.recovery.control.Lease;
import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.scheduler.Allocation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the user wants a job to be run.
 *
 * @param output where each rank's output goes, or null for the supervisor's own streams
 * @param script checkpoints at exact calls, for tests
 * @param local the hosts' own disks, or null to use only the job directory
 */
public record JobSettings(
    JobSpec spec,
    Start start,
    Cadence cadence,
    Limits limits,
    Safeguards safeguards,
    @Nullable Path output,
    List<ScriptedCheckpoint> script,
    @Nullable Local local) {

  /**
   * Where checkpoints go first.
   *
   * @param directory an absolute path on each host's own disk
   * @param setSize the most hosts that protect each other with parity
   */
  public record Local(Path directory, int setSize) {}

  /**
   * Where the first attempt starts. By default the job resumes if it can.
   *
   * @param fresh whether to start anew, from zero or from {@code from}, even if this same command
   *     has come further
   * @param from a checkpoint as {@link io.dogear.store.CheckpointLocator#locate} takes it
   * @param batchJob the id of the batch job that gave the command, if any
   * @param requeued whether that batch job has run before
   * @param acceptsChanges whether an image may be resumed on changed code, resources and settings
   */
  public record Start(
      boolean fresh,
      @Nullable String from,
      @Nullable String batchJob,
      boolean requeued,
      boolean acceptsChanges) {
    /** Learns of the batch job from its allocation, if there is one. */
    public Start(boolean fresh, @Nullable String from, @Nullable Allocation allocation) {
      this(
          fresh,
          from,
          allocation == null ? null : allocation.jobId(),
          allocation != null && allocation.mayBeRequeued(),
          false);
    }

    /** The same, with or without {@code --accept-changes}. */
    public Start acceptingChanges(boolean accepts) {
      return new Start(fresh, from, batchJob, requeued, accepts);
    }
  }

  /**
   * When checkpoints are taken, and how many stay.
   *
   * @param mtbf the job's mean time between failures
   */
  public record Cadence(Every every, Duration mtbf, int keep) {}

  /** The interval between checkpoints. */
  public sealed interface Every {
    /** Worked out from the cost of a checkpoint. */
    record Auto() implements Every {}

    /** Only on request. */
    record Never() implements Every {}

    /** From the end of one checkpoint to the start of the next. */
    record Fixed(Duration interval) implements Every {}
  }

  /**
   * What ends a job that is getting nowhere.
   *
   * @param deadlockAfter how long a deadlock must last, or null if none is looked for
   * @param requireCheckpoint whether a job ends if its checkpoints keep being declined
   */
  public record Safeguards(@Nullable Duration deadlockAfter, boolean requireCheckpoint) {}

  /**
   * When the supervisor gives up on a rank, a checkpoint or the job.
   *
   * @param maxRestarts in a row, with no new checkpoint between them
   * @param checkpointTimeout for each phase of a checkpoint
   * @param frozenAfter for a stopped rank to be continued
   */
  public record Limits(
      int maxRestarts,
      Duration checkpointTimeout,
      Duration frozenAfter,
      Lease lease,
      @Nullable Duration timeLimit) {}
}
