package io.dogear.recovery.check;

import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.control.TraceEvent;
import io.dogear.recovery.launch.RankProcesses;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The checkpoints and held messages of one run of a {@link Job}. {@link #kill}, {@link #stop} and
 * {@link #finish} run the job and return it. They throw an {@code AssertionError} if a checkpoint
 * is declined, a named call never comes, or the job ends in another way. Ranks are those of the
 * world.
 *
 * <pre>{@code
 * job.script().hold(0, 1, TAG).checkpointAt(0, 3).kill(1);
 * assertThat(job.messages()).hasSize(1);
 * job.resume();
 * }</pre>
 */
public final class Script {
  private static final int STOPPED = 75;

  private final Job job;
  private final List<String> holds = new ArrayList<>();
  private final List<ScriptedCheckpoint> steps = new ArrayList<>();

  Script(Job job) {
    this.job = job.watched();
  }

  /**
   * Keeps the next message with this tag between these ranks in flight until the run's first
   * checkpoint. Later messages from that sender on the same communicator wait behind it.
   */
  public Script hold(int sender, int receiver, int tag) {
    holds.add(job.requireRank(sender) + ":" + job.requireRank(receiver) + ":" + tag);
    return this;
  }

  /**
   * Adds a checkpoint in which a rank is saved in exactly this call. Calls that communicate or
   * sleep count, and {@code MPI.Init} is call 1. In a send, the rank is saved after the send has
   * started.
   */
  public Script checkpointAt(int rank, long call) {
    if (call < 1) {
      throw new IllegalArgumentException("calls count from 1, so there is no call " + call);
    }
    steps.add(ScriptedCheckpoint.inCall(job.requireRank(rank), call));
    return this;
  }

  /** Runs the job, and sends a rank SIGKILL once the last checkpoint named has committed. */
  public Job kill(int rank) {
    return run(ScriptedCheckpoint.Then.KILL, job.requireRank(rank), RankProcesses.KILLED);
  }

  /** Runs the job, and stops it at the last checkpoint named. */
  public Job stop() {
    return run(ScriptedCheckpoint.Then.STOP, 0, STOPPED);
  }

  /** Runs the job to its end, where it must exit with 0. */
  public Job finish() {
    return run(ScriptedCheckpoint.Then.CONTINUE, 0, 0);
  }

  private Job run(ScriptedCheckpoint.Then then, int victim, int code) {
    if (steps.isEmpty() && (then != ScriptedCheckpoint.Then.CONTINUE || !holds.isEmpty())) {
      throw new IllegalStateException("to hold, kill or stop, a script needs a checkpointAt");
    }
    List<ScriptedCheckpoint> script = new ArrayList<>(steps);
    if (!script.isEmpty()) {
      script.add(script.removeLast().followedBy(then, victim));
    }
    int earlier = job.events().size();
    List<String> options = options(script);
    options.add("-J-D" + TraceEvent.HOLD + "=" + String.join(",", holds));
    Result result = job.run(options.toArray(String[]::new));
    List<JsonMap> events = job.events().stream().skip(earlier).toList();
    job.requireMatchingTypes();
    for (JsonMap event : events) {
      if ("declined".equals(event.get("event"))) {
        throw new AssertionError(event.get("message"));
      }
    }
    if (result.code() == 0) {
      requireReached(events);
    }
    result.expect(code);
    return job;
  }

  /** The options of a run that follows these steps, and that a kill ends. */
  static List<String> options(List<ScriptedCheckpoint> script) {
    List<String> options = new ArrayList<>(List.of("--max-restarts", "0"));
    script.forEach(step -> options.addAll(List.of("--at", step.toString())));
    return options;
  }

  private void requireReached(List<JsonMap> events) {
    for (ScriptedCheckpoint step : steps) {
      long made = Objects.requireNonNull(events.getLast().getArray("calls")).getLong(step.rank());
      if (made < step.first()) {
        throw new AssertionError(
            "rank %d never came to call %d: it made %d".formatted(step.rank(), step.first(), made));
      }
    }
    if (!steps.isEmpty() && events.stream().noneMatch(each -> each.containsValue("committed"))) {
      throw new AssertionError("no checkpoint was taken: the job was resumed past those calls");
    }
  }
}
