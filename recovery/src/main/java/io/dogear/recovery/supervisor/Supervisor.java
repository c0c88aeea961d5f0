package io.dogear.recovery.supervisor;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.ckpt.clock.JobClock;
import io.dogear.ckpt.runtime.RankSupervision.Phase;
import io.dogear.files.output.JobOutput;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.AttemptSpec;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.JobStatus;
import io.dogear.recovery.control.ProcessId;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.control.RequestProgress;
import io.dogear.recovery.launch.Launcher;
import io.dogear.recovery.launch.RankProcesses;
import io.dogear.recovery.text.Units;
import io.dogear.store.Checkpoint;
import io.dogear.store.Epoch;
import io.dogear.store.SupersededException;
import io.dogear.store.disk.IoRetry;
import io.dogear.store.disk.PrivateFiles;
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

  private final JobSettings settings;
  private final JobTakeover succession;
  private final Launcher launcher;
  private final LongSupplier clock;
  private final EventJournal journal;
  private final JobStatus.Owner owner;
  private final CheckpointCatalog archive;
  private final JobOutput output;
  private final RestartSelector startingPoint;
  private final CheckpointSchedule schedule;
  private final CheckpointCoordinator coordinator;
  private final JournalGapMonitor gaps;
  private final RestartPolicy policy;
  private final OperatorMailbox mailbox;
  private final StatusWriter beacon;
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
  private List<JobStatus.RankStatus> ranks = List.of();
  private RestartPolicy.@Nullable Stop stop;
  private int lastTries;
  private long retryStopAt = CheckpointSchedule.NEVER;
  private long stopDeadline = CheckpointSchedule.NEVER;
  private RestartPolicy.@Nullable End end;

  /**
   * Takes a job over. The calling thread is the one to step it.
   *
   * @param clock nanoseconds since the command began
   * @param scratch the local directory that a successor should remove if this one is killed
   */
  public Supervisor(
      JobSettings settings,
      JobTakeover succession,
      Launcher launcher,
      LongSupplier clock,
      EventJournal journal,
      Path scratch)
      throws IOException {
    this.settings = settings;
    this.succession = succession;
    this.launcher = launcher;
    this.clock = clock;
    this.journal = journal;
    this.archive = new CheckpointCatalog(succession.store(), succession.epoch(), settings, journal);
    this.owner =
        new JobStatus.Owner(
            PrivateFiles.randomName(),
            ProcessId.current(),
            archive.job().directory(),
            scratch,
            settings.patience().lease(),
            settings.subject().command());
    this.output =
        new JobOutput(settings.output(), archive.job().directory(), settings.subject().ranks());
    this.startingPoint = new RestartSelector(settings, archive, launcher, output, journal);
    this.schedule = new CheckpointSchedule(settings.cadence());
    this.coordinator = new CheckpointCoordinator(settings, archive, schedule, journal);
    this.gaps = new JournalGapMonitor(archive.files(), coordinator, journal);
    this.policy = new RestartPolicy(settings.patience().maxRestarts());
    this.mailbox = new OperatorMailbox(archive.job(), owner.token());
    this.beacon = new StatusWriter(archive.job(), settings.subject().ranks());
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
    leave(() -> coordinator.add(CheckpointRequest.lasting(null, false, _ -> {})));
  }

  /** From any thread: takes a checkpoint and stops, because of this signal. */
  public void stop(int signal) {
    leave(() -> stopFor(signal));
  }

  /** From any thread: stops at once, because of this signal. */
  public void interrupt(int signal) {
    leave(
        () ->
            conclude(
                new AttemptOutcome.Unsaved(RankProcesses.SIGNALLED + signal, "interrupted again")));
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
    AttemptOutcome outcome = end == null ? advance(clock.getAsLong()) : null;
    if (outcome != null) {
      conclude(outcome);
    }
    showStatus();
    mailbox.flush();
    return end == null ? OptionalInt.empty() : OptionalInt.of(end.code());
  }

  private @Nullable AttemptOutcome advance(long now) {
    Duration limit = settings.patience().timeLimit();
    if (limit != null && now >= schedule.lastCall(limit.toNanos())) {
      beginStop(
          new RestartPolicy.Stop("the time limit is near", RestartPolicy.OUT_OF_TIME),
          limit.toNanos());
    }
    if (stop != null && now >= stopDeadline) {
      return new AttemptOutcome.Unsaved(
          stop.code(), coordinator.decline().isEmpty() ? "time ran out" : coordinator.decline());
    }
    if (now >= retryStopAt) {
      retryStopAt = CheckpointSchedule.NEVER;
      coordinator.add(CheckpointRequest.lasting(null, true, this::lastCheckpoint));
    }
    if (attempt != null) {
      return watch(attempt, now);
    }
    if (stop != null) {
      return new AttemptOutcome.Unsaved(stop.code(), "no rank was running");
    }
    return now >= restartAt ? launch() : null;
  }

  private @Nullable AttemptOutcome launch() {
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
    } catch (RestartRefusedException | DamagedDataException | SupersededException e) {
      return new AttemptOutcome.Failed(RestartPolicy.FAILED, String.valueOf(e.getMessage()));
    } catch (IOException | UncheckedIOException e) {
      String reason = "the ranks could not be started: " + e.getMessage();
      return first && !IoRetry.isDiskFault(e)
          ? new AttemptOutcome.Failed(RestartPolicy.FAILED, reason)
          : new AttemptOutcome.Lost(RestartPolicy.FAILED, reason);
    }
  }

  /** The launch reads parts of the checkpoint that choosing it did not, and may find damage. */
  private @Nullable AttemptOutcome startAttempt() throws IOException {
    try {
      if (resumed != null) {
        coordinator.learnFrom(resumed);
      }
      attempt = startRanks();
      lastActivity = clock.getAsLong();
      return null;
    } catch (DamagedDataException e) {
      if (resumed == null) {
        throw e;
      }
      return new AttemptOutcome.Unrestorable(String.valueOf(e.getMessage()));
    }
  }

  private Attempt startRanks() throws IOException {
    JobSpec subject = settings.subject();
    long epoch = archive.epoch().number();
    AttemptFiles files = new AttemptFiles(archive.job().attempts().resolve(Long.toString(epoch)));
    AttemptSpec assignment =
        new AttemptSpec(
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
        RestartSelector.handOutHashes(resumed, files);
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

  private @Nullable AttemptOutcome watch(Attempt current, long now) {
    current.refresh(now);
    ranks = current.rankStatus();
    for (RankReport report : current.reports()) {
      if (report.stopSignal() != 0) {
        stopFor(report.stopSignal());
      }
    }
    int started = current.count(Phase.RUNNING);
    if (stop != null && resumed != null && started == 0) {
      // A batch script runs a job that was saved again, and this one would never get further.
      return stop.code() == RestartPolicy.OUT_OF_TIME && coordinator.committed() == 0
          ? new AttemptOutcome.Unsaved(stop.code(), "the time was up before the ranks had started")
          : new AttemptOutcome.Saved(resumed.number());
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
    AttemptOutcome stopped = running ? coordinator.advance(current, now) : null;
    if (coordinator.committed() > committedSeen) {
      committedSeen = coordinator.committed();
      lastActivity = now;
      policy.progressed();
      startingPoint.confirm();
    }
    AttemptOutcome outcome = stopped != null ? stopped : current.outcome(now);
    return outcome instanceof AttemptOutcome.Finished ? forceResults() : outcome;
  }

  /**
   * The next run deletes the checkpoints of a finished job, so its results must be on disk first.
   */
  private AttemptOutcome forceResults() {
    try {
      archive.forceFiles();
    } catch (IOException e) {
      return new AttemptOutcome.Lost(
          RestartPolicy.FAILED, "the ranks finished, but their files did not reach the disk: " + e);
    }
    return FinalOutput.force(output.folder(), settings.subject().ranks(), PrivateFiles::fsync);
  }

  private void stopFor(int signal) {
    beginStop(
        new RestartPolicy.Stop("signal " + signal, RankProcesses.SIGNALLED + signal),
        CheckpointSchedule.NEVER);
  }

  private void beginStop(RestartPolicy.Stop reason, long deadline) {
    stopDeadline = Math.min(stopDeadline, deadline);
    if (stop == null) {
      stop = reason;
      detail = reason.reason();
      journal.announce("stopping", detail + ": taking a checkpoint, then stopping", Map.of());
      coordinator.add(CheckpointRequest.lasting(null, true, this::lastCheckpoint));
    }
  }

  private void lastCheckpoint(RequestProgress answer) {
    if (answer.result() != RequestProgress.Result.FAILED) {
      return;
    }
    boolean finishing = attempt != null && attempt.isEnding();
    if (stopDeadline == CheckpointSchedule.NEVER && (finishing || ++lastTries == LAST_TRIES)) {
      stopDeadline = clock.getAsLong() + (finishing ? FINISHING_NANOS : 0);
    } else if (!finishing) {
      retryStopAt = clock.getAsLong() + RETRY_NANOS;
    }
  }

  private void conclude(AttemptOutcome outcome) {
    boolean launched = attempt != null;
    boolean refused =
        outcome instanceof AttemptOutcome.Failed
            && (attempt == null || !running || attempt.isRefused());
    endAttempt();
    if (!(refused && startingPoint.revert())
        && launched
        && (outcome instanceof AttemptOutcome.Finished
            || outcome instanceof AttemptOutcome.Failed)) {
      startingPoint.confirm();
      startingPoint.programEnded(outcome instanceof AttemptOutcome.Finished);
    }
    switch (policy.after(outcome, stop)) {
      case RestartPolicy.End ending -> finish(ending);
      case RestartPolicy.Restart(Duration delay, String reason) -> {
        restartAt = clock.getAsLong() + delay.toNanos();
        detail = reason;
        String when = delay.isZero() ? "" : " in " + Units.duration(delay);
        journal.announce("restarting", reason + "; restarting" + when, Map.of("reason", reason));
      }
      case RestartPolicy.FallBack(String reason) -> {
        Checkpoint bad = Objects.requireNonNull(resumed);
        detail = reason;
        startingPoint.condemn(bad.number(), bad.directory(), reason);
      }
    }
  }

  private void finish(RestartPolicy.End ending) {
    end = ending;
    boolean resumable =
        ending.state() == JobStatus.State.STOPPED && ending.code() == RestartPolicy.STOPPED;
    detail = ending.reason() + (resumable && settings.start().fresh() ? ", without --fresh" : "");
    coordinator.refuseWaiting(detail);
    Map<String, ?> details =
        Map.of(
            "code",
            ending.code(),
            "calls",
            ranks.stream().map(JobStatus.RankStatus::calls).toList());
    if (ending.state() == JobStatus.State.FINISHED) {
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
    JobStatus.Counts counts =
        new JobStatus.Counts(
            Math.max(0, attempts - 1), coordinator.committed(), coordinator.declined());
    JobStatus.State state = state();
    boolean calm = running && stop == null;
    Epoch epoch = archive.epoch();
    List<JobStatus.RankStatus> alive = attempt == null ? List.of() : ranks;
    beacon.show(
        new JobStatus(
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

  private JobStatus.State state() {
    if (end != null) {
      return end.state();
    } else if (stop != null) {
      return JobStatus.State.STOPPING;
    } else if (running) {
      return coordinator.round() == null ? JobStatus.State.RUNNING : JobStatus.State.CHECKPOINTING;
    }
    return detail.isEmpty() ? JobStatus.State.STARTING : JobStatus.State.RESTARTING;
  }

  /** Looks often just after something has happened, and ever more rarely while nothing does. */
  private long pollNanos() {
    long now = clock.getAsLong();
    if (attempt == null) {
      return Math.min(restartAt - now, IDLE_POLL_NANOS);
    }
    PendingCheckpoint round = coordinator.round();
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
