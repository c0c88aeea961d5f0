package io.dogear.recovery.supervisor;

import com.grack.nanojson.JsonObject;
import io.dogear.ckpt.cut.DeclineReason;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.control.RequestProgress;
import io.dogear.recovery.text.Units;
import io.dogear.store.Checkpoint;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Turns requests into checkpoints, one at a time.
 *
 * <p>An operator's request is served only by a checkpoint that begins after it. Every checkpoint
 * that the ranks hear of is ended in their orders, unless the ranks are about to be killed.
 */
final class CheckpointCoordinator {
  static final String ENDING = RequestProgress.FINISHING;

  /** Time for the ranks to get ready before a checkpoint that the timer will ask for. */
  private static final long WARNING_NANOS = 3_000_000_000L;

  /** Checkpoints that were declined one after another, with none committed since. */
  record Declines(int count, long firstBegunAt, long lastEndedAt) {}

  private final CheckpointCommitter committer;
  private final CheckpointSchedule schedule;
  private final ScriptInterceptor script;
  private final EventJournal journal;
  private final Queue<CheckpointRequest> waiting = new ArrayDeque<>();

  /** By rank, the {@link RankReport.Ask#after} of the last request that was taken up. */
  private final Map<Integer, Long> asksSeen = new HashMap<>();

  private @Nullable PendingCheckpoint pending;
  private long lastNumber;
  private long warnedOf;
  private long committed;
  private long declined;
  private String decline = "";
  private @Nullable Declines declinesInARow;
  private long committedCutAt;

  CheckpointCoordinator(
      CheckpointCommitter committer,
      CheckpointSchedule schedule,
      ScriptInterceptor script,
      EventJournal journal) {
    this.committer = committer;
    this.schedule = schedule;
    this.script = script;
    this.journal = journal;
  }

  void add(CheckpointRequest request) {
    waiting.add(request);
  }

  /** The checkpoint that is under way, if any. */
  @Nullable PendingCheckpoint pending() {
    return pending;
  }

  /** Whether all ranks have cut for a checkpoint that stops the job, and are writing it. */
  boolean isWritingLast() {
    return pending != null && pending.stops() && pending.hasAllCuts();
  }

  long committed() {
    return committed;
  }

  long declined() {
    return declined;
  }

  /** Why the latest checkpoint was declined, or "" if it was not. */
  String decline() {
    return decline;
  }

  /** Null unless the latest checkpoint was declined. */
  @Nullable Declines declinesInARow() {
    return declinesInARow;
  }

  /** When the ranks were asked to cut for the newest checkpoint that has committed. */
  long committedCutAt() {
    return committedCutAt;
  }

  /** Gives up the checkpoint that is under way, if there is one. */
  void decline(Attempt attempt, String reason, long now) {
    if (pending != null) {
      giveUp(pending, attempt, DeclineReason.other(reason), now);
    }
  }

  /**
   * Does what is due while all ranks run. Returns an outcome if the job is to stop.
   *
   * @param timerDelayNanos how long to put off a checkpoint that only the timer asks for
   */
  @Nullable AttemptOutcome advance(Attempt attempt, long now, long timerDelayNanos) {
    collectAsks(attempt);
    if (pending != null) {
      return follow(pending, attempt, now);
    }
    waiting.removeIf(this::refuseIfNameIsTaken);
    if (attempt.isEnding()) {
      refuseWaiting(ENDING);
    } else if (!waiting.isEmpty()) {
      begin(attempt, now);
    } else if (now - timerDelayNanos >= schedule.due()) {
      waiting.add(CheckpointRequest.ofAttempt(null));
      begin(attempt, now);
    } else if (schedule.due() - now <= WARNING_NANOS && warnedOf != schedule.due()) {
      warnedOf = schedule.due();
      attempt.order(attempt.orders().warn());
    }
    return null;
  }

  /** A name finds one checkpoint, so a second checkpoint of that name would hide the first. */
  private boolean refuseIfNameIsTaken(CheckpointRequest request) {
    String name = request.name();
    long holder = name == null || !request.survivesRestart() ? 0 : committer.numberNamed(name);
    if (holder != 0) {
      String text =
          ("no checkpoint was taken, because checkpoint %d already has the name '%s'. Choose"
                  + " another name, or delete that checkpoint with 'dogear rm'")
              .formatted(holder, name);
      request.observer().accept(new RequestProgress(RequestProgress.Result.FAILED, 0, text));
    }
    return holder != 0;
  }

  /** The program can't choose another name, so its checkpoint is taken all the same. */
  private void warnOfNamesake(String name, long earlier, long number) {
    journal.announce(
        "warning",
        ("warning: the program has named checkpoint %d '%s', like checkpoint %d. The name now"
                + " means %d. Checkpoint %d stays, and can be reached by its number")
            .formatted(number, name, earlier, number, earlier));
  }

  private void collectAsks(Attempt attempt) {
    for (int rank = 0; rank < attempt.size(); rank++) {
      RankReport.Ask ask = attempt.report(rank).ask();
      if (ask != null && ask.after() > asksSeen.getOrDefault(rank, -1L)) {
        asksSeen.put(rank, ask.after());
        CheckpointRequest request = script.request(rank, ask, attempt);
        if (ask.after() >= attempt.orders().requested()) {
          waiting.add(request);
        } else if (pending != null) {
          waiting.addAll(pending.join(request));
        }
      }
    }
  }

  private void begin(Attempt attempt, long now) {
    committer.deadlines.allowForCopy(schedule.longestCopy());
    String obstacle = null;
    try {
      boolean direct = waiting.stream().anyMatch(each -> each.stop() || each.name() != null);
      lastNumber = committer.begin(lastNumber, direct);
    } catch (CheckpointCommitter.Failure e) {
      // A rank that waits for this checkpoint must still see a number end.
      lastNumber++;
      obstacle = e.getMessage();
    }
    PendingCheckpoint begun = new PendingCheckpoint(lastNumber, now, committer.disksOf(lastNumber));
    // Ranks take any new checkpoint as the answer to their request, so theirs can't wait.
    waiting.stream().filter(request -> !request.survivesRestart()).forEach(begun.requests::add);
    waiting.removeIf(
        request ->
            !request.survivesRestart() || (begun.admits(request) && begun.requests.add(request)));
    pending = begun;
    if (obstacle == null) {
      attempt.order(attempt.orders().request(begun.number, begun.stops()));
      journal.note(
          "begun", "checkpoint " + begun.number + " begins", Map.of("checkpoint", begun.number));
    } else {
      giveUp(begun, attempt, DeclineReason.other(obstacle), now);
    }
  }

  private @Nullable AttemptOutcome follow(PendingCheckpoint current, Attempt attempt, long now) {
    DeclineReason obstacle = current.follow(attempt, now, committer.deadlines);
    if (obstacle != null) {
      giveUp(current, attempt, obstacle, now);
      return null;
    }
    return current.receipts().size() == attempt.size() ? commit(current, attempt, now) : null;
  }

  private @Nullable AttemptOutcome commit(PendingCheckpoint current, Attempt attempt, long now) {
    Map<String, Long> figures = current.figures(now);
    String name = current.name();
    long namesake = name == null ? 0 : committer.numberNamed(name);
    Checkpoint checkpoint;
    try {
      if (!committer.isSecured(current)) {
        return null;
      }
      checkpoint = committer.commit(current, figures);
    } catch (CheckpointCommitter.Failure e) {
      giveUp(current, attempt, DeclineReason.other(String.valueOf(e.getMessage())), now);
      return null;
    }
    pending = null;
    committed++;
    decline = "";
    declinesInARow = null;
    committedCutAt = current.begunAt;
    if (name != null && namesake != 0) {
      warnOfNamesake(name, namesake, current.number);
    }
    String text =
        "checkpoint %d%s is committed%s: %s, %s in flight"
            .formatted(
                current.number,
                current.name() == null ? "" : " (" + current.name() + ")",
                checkpoint.isInJobDirectory() ? "" : " on the hosts' own disks",
                Units.bytes(checkpoint.bytes()),
                Units.count(figures.getOrDefault(Checkpoint.IN_FLIGHT, 0L), "message"));
    // An observer may kill a rank, which must not run on first.
    current.tell(RequestProgress.Result.COMMITTED, text);
    if (!current.stops()) {
      attempt.order(attempt.orders().end(current.number, true));
    }
    committer.committed(checkpoint);
    schedule.measured(checkpoint);
    schedule.restart(now);
    journal.note("committed", text, details(current, checkpoint, figures));
    return current.stops() ? new AttemptOutcome.Saved(current.number) : null;
  }

  private static JsonObject details(
      PendingCheckpoint done, Checkpoint checkpoint, Map<String, Long> figures) {
    JsonObject details = new JsonObject();
    details.put("checkpoint", done.number);
    details.put("name", done.name());
    details.put("bytes", checkpoint.bytes());
    details.put("inJobDirectory", checkpoint.isInJobDirectory());
    details.put("inFlight", figures.get(Checkpoint.IN_FLIGHT));
    details.put("pauseNanos", figures.get(Checkpoint.PAUSE_NANOS));
    details.put("durationNanos", figures.get(Checkpoint.DURATION_NANOS));
    return details;
  }

  private void giveUp(PendingCheckpoint current, Attempt attempt, DeclineReason why, long now) {
    String reason = why.text();
    pending = null;
    attempt.order(attempt.orders().end(current.number, false));
    committer.declined(current.number, why);
    schedule.declined(now);
    String text = "checkpoint " + current.number + " was declined: " + reason;
    boolean routine = reason.equals(ENDING) || reason.equals(decline);
    Map<String, ?> details =
        Map.of("checkpoint", current.number, "reason", reason, "routine", routine);
    if (routine) {
      journal.note("declined", text, details);
    } else {
      journal.announce("declined", text, details);
    }
    declined++;
    if (!reason.equals(ENDING)) {
      decline = reason;
      Declines before =
          Objects.requireNonNullElse(declinesInARow, new Declines(0, current.begunAt, now));
      declinesInARow = new Declines(before.count + 1, before.firstBegunAt, now);
    }
    current.tell(RequestProgress.Result.FAILED, text);
  }

  /**
   * Forgets the ranks of an attempt that is over. Operators' requests wait for the next attempt.
   */
  void attemptEnded() {
    if (pending != null) {
      committer.abandon(pending.number);
      waiting.addAll(pending.requests);
      pending = null;
    }
    waiting.removeIf(request -> !request.survivesRestart());
    asksSeen.clear();
  }

  void refuseWaiting(String reason) {
    for (CheckpointRequest request; (request = waiting.poll()) != null; ) {
      request
          .observer()
          .accept(
              new RequestProgress(
                  RequestProgress.Result.FAILED, 0, "no checkpoint was taken: " + reason));
    }
  }
}
