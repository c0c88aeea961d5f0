package io.dogear.recovery.supervisor;

import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.JobStatus;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.control.RequestProgress;
import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.launch.RankProcesses;
import io.dogear.recovery.text.Units;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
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
  private final EventJournal journal;

  /** The steps that a rank has asked for, each with how its latest checkpoint has gone. */
  private final Map<ScriptedCheckpoint, RequestProgress> reached = new HashMap<>();

  private final Set<ScriptedCheckpoint> obstructed = new HashSet<>();
  private @Nullable AttemptOutcome killed;

  ScriptInterceptor(List<ScriptedCheckpoint> script, EventJournal journal) {
    this.steps = new ArrayList<>(script);
    this.journal = journal;
  }

  /** The script for the ranks of the next attempt. */
  List<ScriptedCheckpoint> remainingSteps() {
    return List.copyOf(steps);
  }

  /** Turns what a rank has asked for into a request. */
  CheckpointRequest request(int rank, RankReport.Ask ask, Attempt attempt) {
    ScriptedCheckpoint step = ScriptedCheckpoint.find(steps, rank, ask.call(), ask.delayMillis());
    if (step == null) {
      return CheckpointRequest.ofAttempt(ask.name());
    }
    reached.put(step, new RequestProgress(RequestProgress.Result.PENDING, 0, ""));
    Consumer<RequestProgress> observer =
        progress -> {
          reached.put(step, progress);
          if (step.then() == ScriptedCheckpoint.Then.KILL
              && progress.result() == RequestProgress.Result.COMMITTED) {
            kill(step, ask.call(), attempt);
          }
          if (progress.result() != RequestProgress.Result.PENDING) {
            warnOfObstacle(step, ask, progress, attempt);
          }
        };
    return new CheckpointRequest(
        ask.name(), step.then() == ScriptedCheckpoint.Then.STOP, observer, false);
  }

  /** Says why the rank was not saved where it asked, unless the decline has said so already. */
  private void warnOfObstacle(
      ScriptedCheckpoint step, RankReport.Ask ask, RequestProgress progress, Attempt attempt) {
    int rank = step.rank();
    String obstacle = attempt.report(rank).firstObstacle(progress.number());
    if (obstacle != null && !progress.text().contains(obstacle)) {
      obstructed.add(step);
      String later = progress.result() == RequestProgress.Result.COMMITTED ? ", only later" : "";
      journal.announce(
          "warning",
          "rank %d could not be saved at %s (--at)%s: %s"
              .formatted(rank, place(ask.call(), ask.delayMillis()), later, obstacle));
    }
  }

  private static String place(long call, long delayMillis) {
    return (delayMillis > 0 ? delayMillis + " ms after " : "") + "call " + call;
  }

  private void kill(ScriptedCheckpoint step, long call, Attempt attempt) {
    attempt.kill(step.victim());
    killed =
        new AttemptOutcome.Lost(
            RankProcesses.KILLED, "rank " + step.victim() + " was killed by signal 9");
    int index = steps.indexOf(step);
    if (index >= 0 && call < step.last()) {
      ScriptedCheckpoint rest =
          new ScriptedCheckpoint(step.rank(), call + 1, step.last(), 0, step.then(), step.victim());
      steps.set(index, rest);
      reached.put(rest, new RequestProgress(RequestProgress.Result.COMMITTED, 0, ""));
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
   * Warns of each step that a finished job has missed. A step in a call that came before this
   * command resumed the job is not missed.
   */
  void warnOfMissedSteps(List<JobStatus.RankStatus> ranks) {
    for (ScriptedCheckpoint step : steps) {
      String cause =
          step.rank() < ranks.size() ? whyMissed(step, ranks.get(step.rank()).calls()) : null;
      if (cause != null) {
        String effect =
            switch (step.then()) {
              case CONTINUE -> "no checkpoint was taken";
              case STOP -> "the job did not stop";
              case KILL -> "nothing was killed";
            };
        journal.announce(
            "warning",
            "%s at %s of rank %d (--at): %s"
                .formatted(effect, place(step.first(), step.delayMillis()), step.rank(), cause));
      }
    }
  }

  private @Nullable String whyMissed(ScriptedCheckpoint step, long calls) {
    RequestProgress progress = reached.get(step);
    if (progress == null) {
      return calls < step.first()
          ? "the rank made only " + Units.count(calls, "call") + ", so that call never came"
          : step.isTimed() ? "that moment never came in this run" : null;
    } else if (progress.result() == RequestProgress.Result.COMMITTED
        || step.then() == ScriptedCheckpoint.Then.CONTINUE) {
      return null;
    } else if (obstructed.contains(step)) {
      return "the rank could not be saved there";
    }
    return progress.result() == RequestProgress.Result.PENDING
            || ScriptedCheckpoint.cameTooLate(progress.text())
        ? "it finished before a checkpoint was committed. Choose an earlier call"
        : "checkpoint " + progress.number() + " was declined";
  }
}
