package io.dogear.recovery.supervisor;

import io.dogear.recovery.control.JobStatus;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.control.RequestProgress;
import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.launch.RankProcesses;
import io.dogear.recovery.text.Units;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All that the supervisor does for {@code --at}, which is for tests. With no script, requests and
 * outcomes pass through unchanged.
 *
 * <p>A rank asks for a checkpoint in each scripted call. This class adds the stop or the kill to
 * that request. A call kills only once in a command: a declared job counts its calls from 1 again
 * after a restart, and would otherwise be killed for ever.
 */
final class ScriptInterceptor {
  private final List<ScriptedCheckpoint> steps;
  private final Set<ScriptedCheckpoint> reached = new HashSet<>();
  private @Nullable AttemptOutcome killed;

  ScriptInterceptor(List<ScriptedCheckpoint> script) {
    this.steps = new ArrayList<>(script);
  }

  /** The script for the ranks of the next attempt. */
  List<ScriptedCheckpoint> remainingSteps() {
    return List.copyOf(steps);
  }

  /** Turns what a rank has asked for into a request. */
  CheckpointRequest request(int rank, RankReport.Ask ask, Attempt attempt) {
    ScriptedCheckpoint step = ScriptedCheckpoint.find(steps, rank, ask.call());
    if (step == null) {
      return CheckpointRequest.ofAttempt(ask.name());
    }
    reached.add(step);
    Consumer<RequestProgress> observer =
        progress -> {
          if (step.then() == ScriptedCheckpoint.Then.KILL
              && progress.result() == RequestProgress.Result.COMMITTED) {
            kill(step, ask.call(), attempt);
          }
        };
    return new CheckpointRequest(
        ask.name(), step.then() == ScriptedCheckpoint.Then.STOP, observer, false);
  }

  private void kill(ScriptedCheckpoint step, long call, Attempt attempt) {
    attempt.kill(step.victim());
    killed =
        new AttemptOutcome.Lost(
            RankProcesses.KILLED, "rank " + step.victim() + " was killed by signal 9");
    int index = steps.indexOf(step);
    if (index >= 0 && call < step.last()) {
      steps.set(
          index,
          new ScriptedCheckpoint(step.rank(), call + 1, step.last(), step.then(), step.victim()));
    } else {
      steps.remove(step);
    }
  }

  /**
   * Names a scripted kill as the cause of a lost attempt. Under a cluster launcher, the first sign
   * of the kill may be a missing report or a peer's broken connection.
   */
  AttemptOutcome outcome(AttemptOutcome seen) {
    AttemptOutcome cause = killed != null && seen instanceof AttemptOutcome.Lost ? killed : seen;
    killed = null;
    return cause;
  }

  /**
   * A sentence for each scripted stop that a finished job has missed. A stop that an earlier
   * command has made is not missed.
   */
  List<String> missedStops(List<JobStatus.RankStatus> ranks) {
    List<String> sentences = new ArrayList<>();
    for (ScriptedCheckpoint step : steps) {
      if (step.then() == ScriptedCheckpoint.Then.STOP && step.rank() < ranks.size()) {
        long calls = ranks.get(step.rank()).calls();
        String heading =
            "the job did not stop at call %d of rank %d (--at): "
                .formatted(step.first(), step.rank());
        if (reached.contains(step)) {
          sentences.add(
              heading + "it finished before a checkpoint was committed. Choose an earlier call");
        } else if (calls < step.first()) {
          sentences.add(heading + "the rank made only " + Units.count(calls, "call"));
        }
      }
    }
    return sentences;
  }
}
