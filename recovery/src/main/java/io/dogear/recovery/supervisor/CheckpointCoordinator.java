package io.dogear.recovery.supervisor;

import com.grack.nanojson.JsonObject;
import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.JobStatus;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.control.RequestProgress;
import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.text.Units;
import io.dogear.store.Checkpoint;
import io.dogear.store.RankReceipt;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Turns wishes into checkpoints, one at a time.
 *
 * <p>An operator's wish is served only by a checkpoint that begins after it. Every checkpoint that
 * the ranks hear of is ended in their orders, unless they are about to be killed.
 */
final class CheckpointCoordinator {
  static final String ENDING = "the job is finishing";

  /** Time for the ranks to get ready before a checkpoint that the timer will ask for. */
  private static final long WARNING_NANOS = 3_000_000_000L;

  private final JobSettings settings;
  private final CheckpointCatalog archive;
  private final CheckpointSchedule schedule;
  private final EventJournal journal;
  private final Queue<CheckpointRequest> waiting = new ArrayDeque<>();
  private final long[] asksSeen;
  private final Set<ScriptedCheckpoint> reached = new HashSet<>();
  private final Deadlines deadlines;
  private final StoreWorker store = new StoreWorker();
  private @Nullable PendingCheckpoint round;
  private long lastNumber;
  private long warnedOf;
  private long committed;
  private long declined;
  private String decline = "";

  CheckpointCoordinator(
      JobSettings settings,
      CheckpointCatalog archive,
      CheckpointSchedule schedule,
      EventJournal journal) {
    this.settings = settings;
    this.archive = archive;
    this.schedule = schedule;
    this.journal = journal;
    this.deadlines = new Deadlines(settings.patience().cutTimeout());
    this.asksSeen = new long[settings.subject().ranks()];
    Arrays.fill(asksSeen, -1);
  }

  void add(CheckpointRequest wish) {
    waiting.add(wish);
  }

  /** The checkpoint that is under way, if any. */
  @Nullable PendingCheckpoint round() {
    return round;
  }

  long committed() {
    return committed;
  }

  long declined() {
    return declined;
  }

  String decline() {
    return decline;
  }

  /** Does what is due for ranks that all run. Returns an outcome if they are to stop. */
  @Nullable AttemptOutcome advance(Attempt attempt, long now) {
    collectAsks(attempt);
    if (round != null) {
      return follow(round, attempt, now);
    }
    if (attempt.isEnding()) {
      refuseWaiting(ENDING);
    } else if (!waiting.isEmpty()) {
      begin(attempt, now);
    } else if (now >= schedule.due()) {
      waiting.add(CheckpointRequest.passing(null, null));
      begin(attempt, now);
    } else if (schedule.due() - now <= WARNING_NANOS && warnedOf != schedule.due()) {
      warnedOf = schedule.due();
      attempt.order(attempt.orders().warn());
    }
    return null;
  }

  private void collectAsks(Attempt attempt) {
    for (int rank = 0; rank < asksSeen.length; rank++) {
      RankReport.Ask ask = attempt.reports().get(rank).ask();
      if (ask != null && ask.after() > asksSeen[rank]) {
        asksSeen[rank] = ask.after();
        ScriptedCheckpoint step = ScriptedCheckpoint.find(settings.script(), rank, ask.call());
        if (step != null) {
          reached.add(step);
        }
        CheckpointRequest wish = CheckpointRequest.passing(ask.name(), step);
        if (ask.after() >= attempt.orders().requested()) {
          waiting.add(wish);
        } else if (round != null) {
          waiting.addAll(round.join(wish));
        }
      }
    }
  }

  private void begin(Attempt attempt, long now) {
    String obstacle = null;
    try {
      long above = lastNumber;
      lastNumber = store.within(deadlines.later(), () -> archive.begin(above));
    } catch (UncheckedIOException
        | RestartRefusedException
        | DamagedDataException
        | TimeoutException e) {
      // A rank that waits for this checkpoint must still see a number end.
      lastNumber++;
      obstacle = reasonOf(e, "numbering the checkpoint");
    }
    PendingCheckpoint begun = new PendingCheckpoint(lastNumber, now);
    // Ranks take any new checkpoint as the answer to their request, so theirs can't wait.
    waiting.stream().filter(wish -> !wish.lasting()).forEach(begun.wishes::add);
    waiting.removeIf(wish -> !wish.lasting() || (begun.admits(wish) && begun.wishes.add(wish)));
    round = begun;
    if (obstacle == null) {
      attempt.order(attempt.orders().request(begun.number, begun.stops()));
      journal.note(
          "begun", "checkpoint " + begun.number + " begins", Map.of("checkpoint", begun.number));
    } else {
      giveUp(begun, attempt, obstacle, now);
    }
  }

  private @Nullable AttemptOutcome follow(PendingCheckpoint current, Attempt attempt, long now) {
    String obstacle = current.follow(attempt, now, deadlines);
    if (obstacle != null) {
      giveUp(current, attempt, obstacle, now);
      return null;
    }
    return current.receipts().size() == asksSeen.length ? commit(current, attempt, now) : null;
  }

  private @Nullable AttemptOutcome commit(PendingCheckpoint current, Attempt attempt, long now) {
    Map<String, Long> figures = current.figures(now);
    Checkpoint checkpoint;
    try {
      checkpoint = commitInTime(current, figures);
    } catch (UncheckedIOException
        | RestartRefusedException
        | DamagedDataException
        | TimeoutException e) {
      giveUp(current, attempt, reasonOf(e, "the commit phase"), now);
      return null;
    }
    round = null;
    committed++;
    decline = "";
    List<CheckpointRequest> kills =
        current.wishes.stream()
            .filter(wish -> wish.then() == ScriptedCheckpoint.Then.KILL)
            .toList();
    if (!current.stops() && kills.isEmpty()) {
      attempt.order(attempt.orders().end(current.number, true));
    }
    kills.forEach(wish -> attempt.kill(wish.victim()));
    archive.prune();
    learnFrom(checkpoint);
    schedule.restart(now);
    announce(current, checkpoint, figures);
    return current.stops() ? new AttemptOutcome.Saved(current.number) : null;
  }

  private Checkpoint commitInTime(PendingCheckpoint current, Map<String, Long> figures)
      throws TimeoutException {
    long number = current.number;
    String name = current.name();
    List<RankReceipt> receipts = current.receipts();
    try {
      return store.within(deadlines.later(), () -> archive.commit(number, name, receipts, figures));
    } catch (TimeoutException e) {
      if (archive.epoch().withdraw(number)) {
        throw e;
      }
      // It committed just as the time ran out.
      return archive.store().find(Long.toString(number)).open();
    }
  }

  private String reasonOf(Exception failure, String step) {
    if (!(failure instanceof TimeoutException)) {
      return String.valueOf(failure.getMessage());
    }
    String what =
        failure instanceof StoreWorker.StillStuck
            ? "is still stuck in a write for an earlier checkpoint"
            : "did not finish %s within %s (--checkpoint-timeout)"
                .formatted(step, Units.duration(deadlines.missed()));
    return "the supervisor " + what + "; check the disk of " + archive.job().directory();
  }

  private void abandon(long number) {
    store.tidy(deadlines.later(), () -> archive.abandon(number));
  }

  private void announce(PendingCheckpoint done, Checkpoint checkpoint, Map<String, Long> figures) {
    String text =
        "checkpoint %d%s is committed: %s, %s in flight"
            .formatted(
                done.number,
                done.name() == null ? "" : " (" + done.name() + ")",
                Units.bytes(checkpoint.bytes()),
                Units.count(figures.getOrDefault(Checkpoint.IN_FLIGHT, 0L), "message"));
    JsonObject details = new JsonObject();
    details.put("checkpoint", done.number);
    details.put("name", done.name());
    details.put("bytes", checkpoint.bytes());
    details.put("inFlight", figures.get(Checkpoint.IN_FLIGHT));
    details.put("pauseNanos", figures.get(Checkpoint.PAUSE_NANOS));
    details.put("durationNanos", figures.get(Checkpoint.DURATION_NANOS));
    journal.note("committed", text, details);
    done.tell(RequestProgress.Result.COMMITTED, text);
  }

  /** Has the schedule take in what a checkpoint of this job cost. */
  void learnFrom(Checkpoint checkpoint) {
    Map<String, String> properties = checkpoint.properties();
    schedule.measured(
        Long.parseLong(properties.getOrDefault(PendingCheckpoint.COST_NANOS, "0")),
        Long.parseLong(properties.getOrDefault(Checkpoint.DURATION_NANOS, "0")));
  }

  private void giveUp(PendingCheckpoint current, Attempt attempt, String reason, long now) {
    round = null;
    attempt.order(attempt.orders().end(current.number, false));
    abandon(current.number);
    schedule.declined(now);
    String text = "checkpoint " + current.number + " was declined: " + reason;
    Map<String, ?> details = Map.of("checkpoint", current.number, "reason", reason);
    if (reason.equals(ENDING) || reason.equals(decline)) {
      journal.note("declined", text, details);
    } else {
      journal.announce("declined", text, details);
    }
    declined++;
    decline = reason.equals(ENDING) ? decline : reason;
    current.tell(RequestProgress.Result.FAILED, text);
  }

  /** Forgets the ranks of an attempt that is over. Operators wait for those of the next. */
  void attemptEnded() {
    if (round != null) {
      abandon(round.number);
      waiting.addAll(round.wishes);
      round = null;
    }
    waiting.removeIf(wish -> !wish.lasting());
    Arrays.fill(asksSeen, -1);
  }

  /**
   * A sentence for each scripted stop that a finished job has missed. A stop that an earlier
   * command has made is not missed.
   */
  List<String> missedStops(List<JobStatus.RankStatus> ranks) {
    List<String> sentences = new ArrayList<>();
    for (ScriptedCheckpoint step : settings.script()) {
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

  void refuseWaiting(String reason) {
    for (CheckpointRequest wish; (wish = waiting.poll()) != null; ) {
      wish.observer()
          .accept(
              new RequestProgress(
                  RequestProgress.Result.FAILED, 0, "no checkpoint was taken: " + reason));
    }
  }
}
