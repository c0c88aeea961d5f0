package io.dogear.recovery.supervisor;

import io.dogear.ckpt.Damaged;
import io.dogear.ckpt.Refused;
import io.dogear.ckpt.clock.JobClock;
import io.dogear.ckpt.store.Checkpoint;
import io.dogear.ckpt.store.Epoch;
import io.dogear.ckpt.store.IoRetry;
import io.dogear.ckpt.store.Superseded;
import io.dogear.recovery.control.Answer;
import io.dogear.recovery.control.Assignment;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.Journal;
import io.dogear.recovery.control.PrivateFiles;
import io.dogear.recovery.control.ProcessId;
import io.dogear.recovery.control.Report;
import io.dogear.recovery.control.Status;
import io.dogear.recovery.launch.Launcher;
import io.dogear.recovery.launch.RankProcesses;
import io.dogear.recovery.output.JobOutput;
import io.dogear.recovery.text.Units;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a job to its end, through as many attempts as it takes.
 *
 * <p>It is a state machine that one thread steps. Other threads only leave it notes. At most one
 * attempt has living ranks, and files are taken back only while none has.
 */
public final class Supervisor implements AutoCloseable {
  private static final long MIN_POLL_NANOS = 1_000_000;
  private static final long IDLE_POLL_NANOS = 100_000_000;
  private static final long POLL_NANOS_PER_RANK = 500_000;

  private static final long RETRY_NANOS = 1_000_000_000;

  /** How long a job that gets a signal as it finishes has to do so. */
  private static final long FINISHING_NANOS = 10_000_000_000L;

  /** How often a signal's checkpoint is tried. What declined it may have passed. */
  private static final int LAST_TRIES = 3;

  private final Settings settings;
  private final Succession succession;
  private final Launcher launcher;
  private final LongSupplier clock;
  private final Journal journal;
  private final Status.Owner owner;
  private final Archive archive;
  private final JobOutput output;
  private final StartingPoint startingPoint;
  private final Schedule schedule;
  private final Coordinator coordinator;
  private final GapWatch gaps;
  private final Policy policy;
  private final Mailbox mailbox;
  private final Beacon beacon;
  private final Queue<Runnable> notes = new ConcurrentLinkedQueue<>();
  private final Thread thread = Thread.currentThread();

  private @Nullable Attempt attempt;
  private @Nullable Checkpoint resumed;

  /** Whether the command's own way of starting has been carried out. */
  private boolean begun;

  private boolean running;
  private long attempts;
  private long restartAt;
  private long lastActivity;
  private long committedSeen;
  private String detail = "";
  private List<Status.RankStatus> ranks = List.of();
  private Policy.@Nullable Stop stop;
  private int lastTries;
  private long retryStopAt = Schedule.NEVER;
  private long stopDeadline = Schedule.NEVER;
  private Policy.@Nullable End end;

  /**
   * Takes a job over. The calling thread is the one to step it.
   *
   * @param clock nanoseconds since the command began
   * @param scratch the local directory that a successor should remove if this one is killed
   */
  public Supervisor(
      Settings settings,
      Succession succession,
      Launcher launcher,
      LongSupplier clock,
      Journal journal,
      Path scratch)
      throws IOException {
    this.settings = settings;
    this.succession = succession;
    this.launcher = launcher;
    this.clock = clock;
    this.journal = journal;
    this.archive = new Archive(succession.store(), succession.epoch(), settings, journal);
    this.owner =
        new Status.Owner(
            PrivateFiles.randomName(),
            ProcessId.current(),
            archive.job().directory(),
            scratch,
            settings.patience().lease(),
            settings.subject().command());
    this.output =
        new JobOutput(settings.output(), archive.job().directory(), settings.subject().ranks());
    this.startingPoint = new StartingPoint(settings, archive, launcher, output, journal);
    this.schedule = new Schedule(settings.cadence());
    this.coordinator = new Coordinator(settings, archive, schedule, journal);
    this.gaps = new GapWatch(archive.files(), coordinator, journal);
    this.policy = new Policy(settings.patience().maxRestarts());
    this.mailbox = new Mailbox(archive.job(), owner.token());
    this.beacon = new Beacon(archive.job(), settings.subject().ranks());
  }

  /** Steps until the job is over, and returns the exit code. */
  public int run() {
    OptionalInt code = step();
    while (code.isEmpty()) {
      LockSupport.parkNanos(pollNanos());
      code = step();
    }
    return code.getAsInt();
  }

  /** From any thread: takes a checkpoint. */
  public void checkpoint() {
    leave(() -> coordinator.add(Wish.lasting(null, false, _ -> {})));
  }

  /** From any thread: takes a checkpoint and stops, because of this signal. */
  public void stop(int signal) {
    leave(() -> stopFor(signal));
  }

  /** From any thread: stops at once, because of this signal. */
  public void interrupt(int signal) {
    leave(
        () -> conclude(new Outcome.Unsaved(RankProcesses.SIGNALLED + signal, "interrupted again")));
  }

  private void leave(Runnable note) {
    notes.add(note);
    wake();
  }

  private void wake() {
    LockSupport.unpark(thread);
  }

  /** Does all that is due, and returns the exit code once the job is over. */
  OptionalInt step() {
    for (Runnable note; end == null && (note = notes.poll()) != null; ) {
      note.run();
    }
    mailbox.collect().forEach(coordinator::add);
    Outcome outcome = end == null ? advance(clock.getAsLong()) : null;
    if (outcome != null) {
      conclude(outcome);
    }
    showStatus();
    mailbox.flush();
    return end == null ? OptionalInt.empty() : OptionalInt.of(end.code());
  }

  private @Nullable Outcome advance(long now) {
    Duration limit = settings.patience().timeLimit();
    if (limit != null && now >= schedule.lastCall(limit.toNanos())) {
      beginStop(new Policy.Stop("the time limit is near", Policy.OUT_OF_TIME), limit.toNanos());
    }
    if (stop != null && now >= stopDeadline) {
      return new Outcome.Unsaved(
          stop.code(), coordinator.decline().isEmpty() ? "time ran out" : coordinator.decline());
    }
    if (now >= retryStopAt) {
      retryStopAt = Schedule.NEVER;
      coordinator.add(Wish.lasting(null, true, this::lastCheckpoint));
    }
    if (attempt != null) {
      return watch(attempt, now);
    }
    if (stop != null) {
      return new Outcome.Unsaved(stop.code(), "no rank was running");
    }
    return now >= restartAt ? launch() : null;
  }

  private @Nullable Outcome launch() {
    boolean first = !begun;
    attempts++;
    try {
      if (first) {
        showStatus();
        succession.clearUp(journal);
      } else {
        archive.nextEpoch();
        showStatus();
      }
      resumed = first ? startingPoint.first() : startingPoint.next();
      begun = true;
      policy.launched(resumed == null ? null : startingPoint.retreatFrom(resumed));
      return startAttempt();
    } catch (Refused | Damaged | Superseded e) {
      return new Outcome.Failed(Policy.FAILED, String.valueOf(e.getMessage()));
    } catch (IOException | UncheckedIOException e) {
      String reason = "the ranks could not be started: " + e.getMessage();
      return first && !IoRetry.isDiskFault(e)
          ? new Outcome.Failed(Policy.FAILED, reason)
          : new Outcome.Lost(Policy.FAILED, reason);
    }
  }

  /** The launch reads parts of the checkpoint that choosing it did not, and may find damage. */
  private @Nullable Outcome startAttempt() throws IOException {
    try {
      if (resumed != null) {
        coordinator.learnFrom(resumed);
      }
      attempt = startRanks();
      lastActivity = clock.getAsLong();
      return null;
    } catch (Damaged e) {
      if (resumed == null) {
        throw e;
      }
      return new Outcome.Unrestorable(String.valueOf(e.getMessage()));
    }
  }

  private Attempt startRanks() throws IOException {
    Subject subject = settings.subject();
    long epoch = archive.epoch().number();
    AttemptFiles files = new AttemptFiles(archive.job().attempts().resolve(Long.toString(epoch)));
    Assignment assignment =
        new Assignment(
            subject.invocation(),
            subject.conventionFor(resumed, journal),
            JobClock.launching(resumed == null ? List.of() : resumed.partsByRank()),
            subject.ranks(),
            archive.job(),
            archive.epoch().workDirectory(),
            resumed == null ? null : resumed.directory(),
            output.folder(),
            settings.script(),
            owner.lease());
    try {
      files.create(assignment);
      if (resumed != null) {
        StartingPoint.handOutHashes(resumed, files);
      }
      subject.prepareLaunch(resumed, files, journal);
      RankProcesses processes = launcher.launch(assignment, files, this::wake);
      journal.note("launched", "launched " + owner.command(), Map.of("epoch", epoch));
      return new Attempt(files, processes, subject.ranks(), settings.patience().frozenAfter());
    } catch (IOException | RuntimeException e) {
      PrivateFiles.remove(files.directory());
      throw e;
    }
  }

  private @Nullable Outcome watch(Attempt current, long now) {
    current.refresh(now);
    ranks = current.rankStatus();
    for (Report report : current.reports()) {
      if (report.stopSignal() != 0) {
        stopFor(report.stopSignal());
      }
    }
    int started = current.count(Report.Phase.RUNNING);
    if (stop != null && resumed != null && started == 0) {
      // A batch script runs a job that was saved again, and this one would never get further.
      return stop.code() == Policy.OUT_OF_TIME && coordinator.committed() == 0
          ? new Outcome.Unsaved(stop.code(), "the time was up before the ranks had started")
          : new Outcome.Saved(resumed.number());
    }
    if (!running && started == settings.subject().ranks()) {
      running = true;
      schedule.restart(now);
      showStatus();
      List<Long> pids = ranks.stream().map(rank -> rank.process().pid()).toList();
      journal.note("running", "all ranks are running", Map.of("pids", pids));
    }
    if (running && stop == null) {
      gaps.advance(now);
    }
    Outcome stopped = running ? coordinator.advance(current, now) : null;
    if (coordinator.committed() > committedSeen) {
      committedSeen = coordinator.committed();
      lastActivity = now;
      policy.progressed();
      startingPoint.confirm();
    }
    Outcome outcome = stopped != null ? stopped : current.outcome(now);
    return outcome instanceof Outcome.Finished ? forceResults() : outcome;
  }

  /**
   * The next run deletes the checkpoints of a finished job, so its results must be on disk first.
   */
  private Outcome forceResults() {
    try {
      archive.forceFiles();
    } catch (IOException e) {
      return new Outcome.Lost(
          Policy.FAILED, "the ranks finished, but their files did not reach the disk: " + e);
    }
    return FinalOutput.force(output.folder(), settings.subject().ranks(), PrivateFiles::force);
  }

  private void stopFor(int signal) {
    beginStop(
        new Policy.Stop("signal " + signal, RankProcesses.SIGNALLED + signal), Schedule.NEVER);
  }

  private void beginStop(Policy.Stop reason, long deadline) {
    stopDeadline = Math.min(stopDeadline, deadline);
    if (stop == null) {
      stop = reason;
      detail = reason.reason();
      journal.announce("stopping", detail + ": taking a checkpoint, then stopping", Map.of());
      coordinator.add(Wish.lasting(null, true, this::lastCheckpoint));
    }
  }

  private void lastCheckpoint(Answer answer) {
    if (answer.result() != Answer.Result.FAILED) {
      return;
    }
    boolean finishing = attempt != null && attempt.isEnding();
    if (stopDeadline == Schedule.NEVER && (finishing || ++lastTries == LAST_TRIES)) {
      stopDeadline = clock.getAsLong() + (finishing ? FINISHING_NANOS : 0);
    } else if (!finishing) {
      retryStopAt = clock.getAsLong() + RETRY_NANOS;
    }
  }

  private void conclude(Outcome outcome) {
    boolean launched = attempt != null;
    boolean refused =
        outcome instanceof Outcome.Failed && (attempt == null || !running || attempt.isRefused());
    endAttempt();
    if (!(refused && startingPoint.revert())
        && launched
        && (outcome instanceof Outcome.Finished || outcome instanceof Outcome.Failed)) {
      startingPoint.confirm();
      startingPoint.programEnded(outcome instanceof Outcome.Finished);
    }
    switch (policy.after(outcome, stop)) {
      case Policy.End ending -> finish(ending);
      case Policy.Restart(Duration delay, String reason) -> {
        restartAt = clock.getAsLong() + delay.toNanos();
        detail = reason;
        String when = delay.isZero() ? "" : " in " + Units.duration(delay);
        journal.announce("restarting", reason + "; restarting" + when, Map.of("reason", reason));
      }
      case Policy.FallBack(String reason) -> {
        Checkpoint bad = Objects.requireNonNull(resumed);
        detail = reason;
        startingPoint.condemn(bad.number(), bad.directory(), reason);
      }
    }
  }

  private void finish(Policy.End ending) {
    end = ending;
    boolean resumable = ending.state() == Status.State.STOPPED && ending.code() == Policy.STOPPED;
    detail = ending.reason() + (resumable && settings.start().fresh() ? ", without --fresh" : "");
    coordinator.refuseWaiting(detail);
    Map<String, ?> details =
        Map.of(
            "code", ending.code(), "calls", ranks.stream().map(Status.RankStatus::calls).toList());
    if (ending.state() == Status.State.FINISHED) {
      for (String missed : coordinator.missedStops(ranks)) {
        journal.announce("warning", missed, Map.of());
      }
      try {
        archive.epoch().finish();
      } catch (UncheckedIOException e) {
        journal.announce(
            "warning",
            "the job's end is not recorded, so only --fresh starts it anew: " + e.getMessage(),
            Map.of());
      }
      journal.note(ending.state().word(), detail, details);
    } else {
      journal.announce(ending.state().word(), detail, details);
    }
  }

  private void endAttempt() {
    if (attempt != null) {
      attempt.close();
      output.attemptEnded(archive.epoch());
      archive.attemptEnded();
      attempt = null;
      running = false;
      coordinator.attemptEnded();
    }
  }

  private void showStatus() {
    Status.Counts counts =
        new Status.Counts(
            Math.max(0, attempts - 1), coordinator.committed(), coordinator.declined());
    Status.State state = state();
    boolean calm = running && stop == null;
    Epoch epoch = archive.epoch();
    List<Status.RankStatus> alive = attempt == null ? List.of() : ranks;
    beacon.show(
        new Status(
            owner,
            epoch.number(),
            Instant.now(),
            state,
            calm ? "" : detail,
            alive,
            counts,
            coordinator.decline()),
        epoch);
  }

  private Status.State state() {
    if (end != null) {
      return end.state();
    } else if (stop != null) {
      return Status.State.STOPPING;
    } else if (running) {
      return coordinator.round() == null ? Status.State.RUNNING : Status.State.CHECKPOINTING;
    }
    return detail.isEmpty() ? Status.State.STARTING : Status.State.RESTARTING;
  }

  /** Looks often just after something has happened, and ever more rarely while nothing does. */
  private long pollNanos() {
    long now = clock.getAsLong();
    if (attempt == null) {
      return Math.min(restartAt - now, IDLE_POLL_NANOS);
    }
    Round round = coordinator.round();
    long quiet = now - Math.max(lastActivity, round == null ? 0 : round.begunAt);
    long floor = Math.max(MIN_POLL_NANOS, settings.subject().ranks() * POLL_NANOS_PER_RANK);
    return Math.max(floor, Math.min(quiet / 16, IDLE_POLL_NANOS));
  }

  /** Kills any rank that is left, even if stepping threw. */
  @Override
  public void close() {
    endAttempt();
    output.close();
    beacon.close();
  }
}
