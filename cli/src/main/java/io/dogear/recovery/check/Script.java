package io.dogear.recovery.check;

import com.grack.nanojson.JsonObject;
import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.control.TraceEvent;
import java.util.ArrayList;
import java.util.List;

/**
 * What is to befall a {@link Job} in one run. {@link #kill}, {@link #stop} or {@link #finish} runs
 * it, and fails unless all of it happened.
 *
 * <pre>{@code
 * job.script().hold(0, 1, TAG).checkpointAt(0, 3).kill(1);
 * assertThat(job.messages()).hasSize(1);
 * job.resume();
 * }</pre>
 */
public final class Script {
  /** The exit code of a job that lost a rank to SIGKILL and may not restart. */
  static final int KILLED = 137;

  private static final int STOPPED = 75;

  private final Job job;
  private final List<String> holds = new ArrayList<>();
  private final List<ScriptedCheckpoint> steps = new ArrayList<>();

  Script(Job job) {
    this.job = job.watched();
  }

  /**
   * Keeps a message in flight until this run's first checkpoint: the next one with this tag between
   * these ranks of the world, and any that follow it on its communicator.
   */
  public Script hold(int sender, int receiver, int tag) {
    holds.add(job.requireRank(sender) + ":" + job.requireRank(receiver) + ":" + tag);
    return this;
  }

  /**
   * Checkpoints the job with a rank saved exactly in one of its calls. Calls that communicate or
   * sleep count, and {@code MPI.Init} is the first. A send has started by then.
   */
  public Script checkpointAt(int rank, long call) {
    if (call < 1) {
      throw new IllegalArgumentException("calls count from 1, so there is no call " + call);
    }
    steps.add(
        new ScriptedCheckpoint(
            job.requireRank(rank), call, call, ScriptedCheckpoint.Then.CONTINUE, rank));
    return this;
  }

  /** Runs the job, and sends a rank SIGKILL once the last checkpoint named has committed. */
  public Job kill(int rank) {
    return run(ScriptedCheckpoint.Then.KILL, job.requireRank(rank), KILLED);
  }

  /** Runs the job, and stops it at the last checkpoint named. */
  public Job stop() {
    return run(ScriptedCheckpoint.Then.STOP, 0, STOPPED);
  }

  /** Runs the job to its end, which must be a success. */
  public Job finish() {
    return run(ScriptedCheckpoint.Then.CONTINUE, 0, 0);
  }

  private Job run(ScriptedCheckpoint.Then then, int victim, int code) {
    if (steps.isEmpty() && (then != ScriptedCheckpoint.Then.CONTINUE || !holds.isEmpty())) {
      throw new IllegalStateException("to hold, kill or stop, a script needs a checkpointAt");
    }
    List<ScriptedCheckpoint> script = new ArrayList<>(steps);
    if (!script.isEmpty()) {
      ScriptedCheckpoint last = script.removeLast();
      script.add(new ScriptedCheckpoint(last.rank(), last.first(), last.last(), then, victim));
    }
    int earlier = job.events().size();
    List<String> options = options(script);
    options.add("-J-D" + TraceEvent.HOLD + "=" + String.join(",", holds));
    Result result = job.run(options.toArray(String[]::new));
    List<JsonObject> events = job.events().stream().skip(earlier).toList();
    job.requireMatchingTypes();
    for (JsonObject event : events) {
      if (event.getString("event").equals("declined")) {
        throw new AssertionError(event.getString("message"));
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

  private void requireReached(List<JsonObject> events) {
    for (ScriptedCheckpoint step : steps) {
      long made = events.getLast().getArray("calls").getLong(step.rank());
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
