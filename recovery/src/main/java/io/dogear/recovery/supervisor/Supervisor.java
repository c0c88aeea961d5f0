package io.dogear.recovery.supervisor;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.ckpt.activity.DeadlockDetector.Verdict;
import io.dogear.ckpt.runtime.RankSupervision.Phase;
import io.dogear.files.output.JobOutput;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.JobStatus;
import io.dogear.recovery.control.ProcessId;
import io.dogear.recovery.control.RankReport;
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
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a job to its end, through as many attempts as it takes.
 *
 * <p>It is a state machine that one thread steps. Other threads only submit tasks to it. At most
 * one attempt has living ranks, and files are taken back only while none has.
 */
public final class Supervisor implements AutoCloseable {
  private static final long MIN_POLL_NANOS = 1_000_000;
  private static final long STARTING_POLL_NANOS = 10_000_000;
  private static final long IDLE_POLL_NANOS = 100_000_000;
  private static final long POLL_NANOS_PER_REPORT = 500_000;

  private final JobSettings settings;
  private final JobTakeover takeover;
  private final LongSupplier clock;
  private final EventJournal journal;
  private final CheckpointCatalog catalog;
  private final JobOutput output;
  private final ProgramCopies copies;
  private final RestartRollback rollback;
  private final LocalStorage local;
  private final RestartSelector selector;
  private final AttemptStarter starter;
  private final ScriptInterceptor script;
  private final CheckpointSchedule schedule;
  private final CheckpointCommitter committer;
  private final CheckpointCoordinator coordinator;
  private final JournalGapMonitor gaps;
  private final DeadlockMonitor deadlocks;
  private final ProtectionMonitor protection;
  private final StopSequence stopping;
  private final RestartPolicy policy;
  private final OperatorMailbox mailbox;
  private final StatusComposer status;
  private final StatusWriter statusWriter;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final Thread thread = Thread.currentThread();

  private @Nullable Attempt attempt;
  private @Nullable Checkpoint resumed;

  /** Whether the first start has been chosen, which is the one that obeys --from and --fresh. */
  private boolean begun;

  private Supplier<@Nullable Duration> schedulersTimeLeft = () -> null;
  private boolean running;
  private boolean isInHurry;

  /** Whether the ranks of an attempt that has ended ran the program. */
  private boolean ranBefore;

  private @Nullable RestoreProgress restore;
  private long attempts;
  private long restartAt;
  private long lastActivity;
  private long committedSeen;
  private List<JobStatus.RankStatus> ranks = List.of();
  private RestartPolicy.@Nullable End end;

  /**
   * Takes a job over. The calling thread is the one to step it.
   *
   * @param clock nanoseconds since the command began
   * @param scratch the local directory that a successor should remove if this one is killed
   */
  public Supervisor(
      JobSettings settings,
      JobTakeover takeover,
      Launcher launcher,
      LongSupplier clock,
      EventJournal journal,
      Path scratch)
      throws IOException {
    this.settings = settings;
    this.takeover = takeover;
    this.clock = clock;
    this.journal = journal;
    this.catalog = new CheckpointCatalog(takeover.store(), takeover.epoch(), journal);
    JobStatus.Owner owner =
        new JobStatus.Owner(
            PrivateFiles.randomName(),
            ProcessId.current(),
            catalog.job().directory(),
            scratch,
            settings.limits().lease(),
            settings.spec().command());
    this.output =
        new JobOutput(settings.output(), catalog.job().directory(), settings.spec().ranks);
    this.mailbox = new OperatorMailbox(catalog.job(), owner.token());
    this.copies =
        new ProgramCopies(settings.spec(), catalog.job(), catalog.epoch().number(), journal);
    CheckpointFit fit = new CheckpointFit(settings, copies);
    this.rollback = new RestartRollback(settings, catalog, output, journal);
    this.schedule = new CheckpointSchedule(settings.cadence());
    this.local = new LocalStorage(settings, catalog, launcher, schedule, journal);
    this.selector = new RestartSelector(settings, catalog, fit, launcher, rollback, local, journal);
    this.starter = new AttemptStarter(settings, catalog, copies, fit, launcher, local, journal);
    this.script = new ScriptInterceptor(settings.script(), journal);
    this.committer = new CheckpointCommitter(settings, catalog, fit, local, journal);
    this.coordinator = new CheckpointCoordinator(committer, schedule, script, journal);
    this.stopping =
        new StopSequence(coordinator, clock, () -> attempt != null && attempt.isEnding(), journal);
    this.gaps = new JournalGapMonitor(catalog.files(), coordinator, journal);
    this.deadlocks = new DeadlockMonitor(settings.safeguards().deadlockAfter());
    boolean required = settings.safeguards().requireCheckpoint();
    this.protection = new ProtectionMonitor(coordinator, schedule, journal, required);
    if (required) {
      schedule.requireCheckpoint();
    }
    this.policy = new RestartPolicy(settings.limits().maxRestarts());
    this.status =
        new StatusComposer(
            owner, takeover.predecessor(), coordinator, schedule, protection, stopping);
    this.statusWriter = new StatusWriter(catalog.job(), settings.spec().ranks);
  }

  /**
   * Steps until the job is over, and returns the exit code.
   *
   * @param accepted is run once, when the command has become the job's own: as ranks start from
   *     zero, or once all ranks have resumed
   */
  public int run(Runnable accepted) {
    boolean isAccepted = false;
    OptionalInt code = step();
    while (code.isEmpty()) {
      if (!isAccepted && attempt != null && (running || resumed == null)) {
        isAccepted = true;
        accepted.run();
      }
      LockSupport.parkNanos(pollNanos());
      code = step();
    }
    return code.getAsInt();
  }

  /** From any thread: takes a checkpoint. */
  public void checkpoint() {
    submit(() -> coordinator.add(CheckpointRequest.fromOperator(null, false, _ -> {})));
  }

  /** From any thread: takes a checkpoint and stops, because of this signal. */
  public void stop(int signal) {
    submit(() -> stopping.forSignal(signal));
  }

  /** Has the job stop before a scheduler's time is up, which is never while that time is null. */
  public void limitTime(Supplier<@Nullable Duration> timeLeft) {
    schedulersTimeLeft = timeLeft;
  }

  /** The earlier of the user's limit and the scheduler's, on this supervisor's clock. */
  private @Nullable Duration timeLimit() {
    Duration own = settings.limits().timeLimit();
    Duration left = schedulersTimeLeft.get();
    Duration given = left == null ? null : left.plusNanos(clock.getAsLong());
    return given == null || (own != null && own.compareTo(given) < 0) ? own : given;
  }

  /** From any thread: stops at once, because of this signal. */
  public void interrupt(int signal) {
    submit(
        () -> {
          isInHurry = true;
          conclude(
              new AttemptOutcome.Unsaved(RankProcesses.SIGNALLED + signal, "interrupted again"));
        });
  }

  private void submit(Runnable task) {
    tasks.add(task);
    wake();
  }

  private void wake() {
    LockSupport.unpark(thread);
  }

  /** Does all that is due, and returns the exit code once the job is over. */
  OptionalInt step() {
    for (Runnable task; end == null && (task = tasks.poll()) != null; ) {
      task.run();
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
    Duration limit = timeLimit();
    if (limit != null && now >= schedule.stopTime(limit.toNanos())) {
      stopping.forTimeLimit(limit.toNanos());
    }
    AttemptOutcome unsaved = stopping.advance(now);
    if (unsaved != null) {
      return unsaved;
    }
    if (attempt != null) {
      return watch(attempt, now);
    }
    RestartPolicy.Stop stop = stopping.cause();
    if (stop != null) {
      return new AttemptOutcome.Unsaved(stop.code(), "no rank was running");
    }
    return now >= restartAt ? launch() : null;
  }

  private @Nullable AttemptOutcome launch() {
    boolean first = !begun;
    attempts++;
    RestoreProgress progress = new RestoreProgress(journal, clock.getAsLong());
    restore = progress;
    boolean mayRestore =
        !first || takeover.predecessor() != null || settings.start().from() != null;
    try {
      if (first) {
        showStatus();
        takeover.fenceEarlierAttempts(journal);
      } else {
        catalog.nextEpoch();
        showStatus();
      }
      if (mayRestore) {
        status.restoring(RestoreProgress.PREPARING);
        showStatus();
        progress.preparing(clock);
      }
      resumed = first ? selector.first() : selector.next();
      begun = true;
      policy.launched(resumed == null ? null : selector.checkpointBefore(resumed));
      return startAttempt();
    } catch (RestartRefusedException | DamagedDataException | SupersededException e) {
      return new AttemptOutcome.Failed(RestartPolicy.FAILED, String.valueOf(e.getMessage()));
    } catch (IOException | UncheckedIOException e) {
      String reason = "the ranks could not be started: " + e.getMessage();
      return first && !IoRetry.isDiskFault(e)
          ? new AttemptOutcome.Failed(RestartPolicy.FAILED, reason)
          : new AttemptOutcome.Lost(RestartPolicy.FAILED, reason);
    } finally {
      progress.prepared();
      status.restoring("");
    }
  }

  /** The launch reads parts of the checkpoint that choosing it did not, and may find damage. */
  private @Nullable AttemptOutcome startAttempt() throws IOException {
    try {
      if (resumed != null) {
        schedule.measured(resumed);
      }
      attempt = starter.start(resumed, output.folder(), script.remainingSteps(), this::wake);
      lastActivity = clock.getAsLong();
      return null;
    } catch (DamagedDataException e) {
      if (resumed == null) {
        throw e;
      }
      return new AttemptOutcome.Unrestorable(String.valueOf(e.getMessage()));
    }
  }

  private @Nullable AttemptOutcome watch(Attempt current, long now) {
    current.refresh(now);
    ranks = current.rankStatus();
    current
        .reports()
        .mapToInt(RankReport::stopSignal)
        .filter(signal -> signal != 0)
        .forEach(stopping::forSignal);
    if (current.hasNewCheckpointSignal()) {
      checkpoint();
    }
    RestartPolicy.Stop stop = stopping.cause();
    int started = current.count(Phase.RUNNING);
    if (stop != null && resumed != null && resumed.isInJobDirectory() && started == 0) {
      // A batch script requeues a saved job, so one that used all its time to start would loop.
      return stop.code() == RestartPolicy.OUT_OF_TIME && coordinator.committed() == 0
          ? new AttemptOutcome.Unsaved(stop.code(), "the time was up before the ranks had started")
          : new AttemptOutcome.Saved(resumed.number());
    }
    if (resumed != null && restore != null) {
      status.restoring(restore.follow(current, resumed, now));
    }
    if (started == settings.spec().ranks && local.advance(now, coordinator.isWritingLast())) {
      committer.prune();
    }
    if (!running && started == settings.spec().ranks) {
      running = true;
      schedule.restart(now);
      protection.running(now, resumed != null);
      showStatus();
      List<Long> pids = ranks.stream().map(rank -> rank.process().pid()).toList();
      journal.note("running", "all ranks are running", Map.of("pids", pids));
    }
    if (running && stop == null) {
      gaps.advance(now);
    }
    Verdict verdict = running ? deadlocks.judge(current) : Verdict.RUNNING;
    AttemptOutcome stopped =
        running ? coordinator.advance(current, now, deadlocks.timerDelayNanos(verdict)) : null;
    if (coordinator.committed() > committedSeen) {
      committedSeen = coordinator.committed();
      lastActivity = now;
      policy.progressed();
      protection.committed();
      rollback.confirm();
    }
    AttemptOutcome outcome = stopped != null ? stopped : current.outcome(now);
    if (outcome == null && running) {
      outcome = safeguard(current, verdict, now);
    }
    return outcome instanceof AttemptOutcome.Finished ? fsyncResults() : outcome;
  }

  /** Returns an outcome if the job is deadlocked, or must be checkpointed and can't be. */
  private @Nullable AttemptOutcome safeguard(Attempt current, Verdict verdict, long now) {
    if (verdict == Verdict.DEADLOCKED) {
      // Past Finalize, one rank's failure does not end the other ranks.
      String report = current.failureText() + DeadlockMonitor.describe(current);
      journal.record("deadlock", report);
      return new AttemptOutcome.Failed(RestartPolicy.FAILED, report);
    } else if (verdict == Verdict.HELD_UP) {
      coordinator.decline(
          current,
          "every rank was waiting, so no rank could reach a place where it can be saved",
          now);
    }
    return stopping.cause() == null && !current.isEnding() ? protection.advance(now) : null;
  }

  /**
   * The next run deletes the checkpoints of a finished job, so its results must be on disk first.
   */
  private AttemptOutcome fsyncResults() {
    try {
      catalog.fsyncFiles();
    } catch (IOException e) {
      return new AttemptOutcome.Lost(
          RestartPolicy.FAILED, "the ranks finished, but their files did not reach the disk: " + e);
    }
    return FinalOutput.fsync(output.folder(), settings.spec().ranks, PrivateFiles::fsync);
  }

  private void conclude(AttemptOutcome outcome) {
    boolean launched = attempt != null;
    boolean refused =
        outcome instanceof AttemptOutcome.Failed
            && (attempt == null || !running || attempt.isRefused());
    if (refused && outcome instanceof AttemptOutcome.Failed failed && hasChangedNothing()) {
      status.refused(failed.reason());
    }
    ranBefore |= running;
    endAttempt();
    boolean reverted = refused && rollback.revert();
    boolean finished = outcome instanceof AttemptOutcome.Finished;
    if (launched && !reverted && (finished || outcome instanceof AttemptOutcome.Failed)) {
      rollback.confirm();
      new UnfinishedMark(catalog.job()).programEnded(finished);
    }
    switch (policy.after(script.outcome(outcome), stopping.cause())) {
      case RestartPolicy.End ending -> finish(ending);
      case RestartPolicy.Restart(Duration delay, String reason) -> {
        restartAt = clock.getAsLong() + delay.toNanos();
        status.ended(reason);
        String when = delay.isZero() ? "" : " in " + Units.duration(delay);
        journal.announce("restarting", reason + "; restarting" + when, Map.of("reason", reason));
      }
      case RestartPolicy.FallBack(String reason) -> {
        Checkpoint bad = Objects.requireNonNull(resumed);
        status.ended(reason);
        selector.markBad(bad.number(), bad.directory(), reason);
      }
    }
  }

  /** Whether the job would still resume from where the supervisor before this one left it. */
  private boolean hasChangedNothing() {
    JobSettings.Start start = settings.start();
    boolean resumesPlainly = resumed != null && !start.fresh() && start.from() == null;
    return !ranBefore && coordinator.committed() == 0 && (!begun || resumesPlainly);
  }

  private void finish(RestartPolicy.End ending) {
    end = ending;
    boolean resumable =
        ending.state() == JobStatus.State.STOPPED && ending.code() == RestartPolicy.STOPPED;
    String detail =
        ending.reason() + (resumable && settings.start().fresh() ? ", without --fresh" : "");
    status.ended(detail);
    coordinator.refuseWaiting(detail);
    Map<String, ?> details =
        Map.of(
            "code",
            ending.code(),
            "calls",
            ranks.stream().map(JobStatus.RankStatus::calls).toList());
    if (ending.state() == JobStatus.State.FINISHED) {
      script.warnOfMissedSteps(ranks);
      try {
        catalog.epoch().finish();
      } catch (UncheckedIOException e) {
        journal.announce(
            "warning",
            "Dogear could not record that the job has finished, so add --fresh when you want to run the job again: "
                + e.getMessage());
      }
      journal.note(ending.state().word(), detail, details);
    } else {
      journal.announce(ending.state().word(), detail, details);
    }
    // A refused command changes nothing, and a second Ctrl-C or a time limit leaves no time.
    local.finish(!isInHurry && !hasChangedNothing() && ending.code() != RestartPolicy.OUT_OF_TIME);
  }

  private void endAttempt() {
    if (attempt != null) {
      attempt.close();
      output.attemptEnded(catalog.epoch());
      catalog.attemptEnded();
      attempt = null;
      running = false;
      coordinator.attemptEnded();
      local.attemptEnded();
    }
  }

  private void showStatus() {
    Epoch epoch = catalog.epoch();
    StatusComposer.Moment moment =
        new StatusComposer.Moment(
            clock.getAsLong(),
            epoch.number(),
            Math.max(0, attempts - 1),
            running,
            attempt == null ? List.of() : ranks,
            timeLimit(),
            end);
    statusWriter.show(status.compose(moment), epoch);
  }

  /** Polls often just after something has happened, and ever more rarely while nothing does. */
  private long pollNanos() {
    long now = clock.getAsLong();
    if (attempt == null) {
      return Math.min(restartAt - now, IDLE_POLL_NANOS);
    }
    PendingCheckpoint pending = coordinator.pending();
    long quiet = now - Math.max(lastActivity, pending == null ? 0 : pending.begunAt);
    // JVMs that are starting need the cores, and have no news for a while.
    long least = running ? MIN_POLL_NANOS : STARTING_POLL_NANOS;
    long floor = Math.max(least, attempt.reportsRead() * POLL_NANOS_PER_REPORT);
    return Math.max(floor, Math.min(quiet / 16, IDLE_POLL_NANOS));
  }

  /** Kills any rank that is left, even if stepping threw. */
  @Override
  public void close() {
    endAttempt();
    output.close();
    statusWriter.close();
    copies.close(end != null && end.code() == 0);
  }
}
