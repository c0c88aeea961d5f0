package io.dogear.recovery.supervisor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.thread.ServiceThreads;
import io.dogear.ckpt.cut.CutReport;
import io.dogear.ckpt.cut.DeclineReason;
import io.dogear.ckpt.declared.saved.DeclaredCatalog;
import io.dogear.ckpt.runtime.RankSupervision.Phase;
import io.dogear.files.format.FileName;
import io.dogear.files.format.JobLocation;
import io.dogear.files.journal.FileJournal;
import io.dogear.files.rollback.FileRollback;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.AttemptSpec;
import io.dogear.recovery.control.ControlFile;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.JobProgress;
import io.dogear.recovery.control.JobStatus;
import io.dogear.recovery.control.Lease;
import io.dogear.recovery.control.OperatorRequest;
import io.dogear.recovery.control.ProcessId;
import io.dogear.recovery.control.ProgramInvocation;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.control.RequestProgress;
import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.control.SupervisorOrders;
import io.dogear.recovery.launch.Launcher;
import io.dogear.recovery.launch.RankProcesses;
import io.dogear.store.CheckpointEntry;
import io.dogear.store.Epoch;
import io.dogear.store.JobStore;
import io.dogear.store.RankDraft;
import io.dogear.store.RankReceipt;
import io.dogear.store.RankStore;
import io.dogear.store.disk.LocalFiles;
import io.dogear.store.part.SmallParts;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Steps a supervisor by a clock of the test's, over ranks that the test plays. */
class SupervisorTest {
  private static final ServiceThreads THREADS =
      new ServiceThreads(Thread.currentThread().getThreadGroup());

  private static final long SECOND = 1_000_000_000;

  @TempDir Path directory;
  private final List<String> console = new ArrayList<>();
  private final List<FakeRanks> launches = new ArrayList<>();
  private JobSettings.Every every = new JobSettings.Every.Never();
  private JobSettings.Start start = new JobSettings.Start(false, null, null);
  private int size = 2;
  private Phase launchedAs = Phase.RUNNING;
  private List<ScriptedCheckpoint> script = List.of();
  private Duration timeLimit;
  private boolean requireCheckpoint;
  private long now;
  private IOException launchFault;
  private Supervisor supervisor;

  private final class FakeRanks implements RankProcesses {
    final AttemptFiles files;
    final Map<Integer, Integer> exits = new HashMap<>();
    final List<RankReport> reports = Stream.generate(RankReport::new).limit(size).toList();
    boolean frozen;
    boolean killTakesTime;
    boolean closed;

    FakeRanks(AttemptFiles files) throws IOException {
      this.files = files;
      for (int rank = 0; rank < size; rank++) {
        say(rank, report -> report.phase(launchedAs));
      }
    }

    void say(int rank, Consumer<RankReport> change) throws IOException {
      change.accept(reports.get(rank));
      files.report(rank).write(reports.get(rank).toJson());
    }

    /** Saves an empty share for each rank. It commits, but can't be restored. */
    void save() throws IOException {
      save(_ -> {});
    }

    void save(Consumer<RankDraft> contents) throws IOException {
      long number = orders().requested();
      Path work = AttemptSpec.fromJson(files.spec().read()).work();
      for (int rank = 0; rank < size; rank++) {
        RankDraft draft = new RankStore(work, rank, size, THREADS).draft(number);
        contents.accept(draft);
        RankReceipt receipt = draft.seal();
        say(
            rank,
            report -> report.saved(number, new RankReport.Share(receipt, new CutReport(0, 0))));
      }
    }

    /** Has rank 0 crash as it restores, after it has met the others or before. */
    void crash(boolean met) throws IOException {
      if (met) {
        say(0, report -> report.progress(0, null, false));
      }
      say(
          0,
          report -> report.failure(new RankReport.Failure(RankReport.Cause.CRASH, 1, "crashed")));
    }

    String resumed() {
      return AttemptSpec.fromJson(files.spec().read()).checkpoint().getFileName().toString();
    }

    SupervisorOrders orders() {
      return SupervisorOrders.fromJson(files.orders().read());
    }

    @Override
    public OptionalInt exitCode(int rank) {
      return exits.containsKey(rank) ? OptionalInt.of(exits.get(rank)) : OptionalInt.empty();
    }

    @Override
    public boolean isFrozen(int rank) {
      return frozen && rank == 1;
    }

    @Override
    public void kill(int rank) {
      if (!killTakesTime) {
        exits.put(rank, 137);
      }
    }

    @Override
    public void close() {
      closed = true;
    }
  }

  private FakeRanks start() throws IOException {
    URL jar = Test.class.getProtectionDomain().getCodeSource().getLocation();
    ProgramInvocation program =
        new ProgramInvocation(
            Path.of(URI.create(jar.toString())).toString(), Test.class.getName(), List.of());
    JobSettings settings =
        new JobSettings(
            new JobSpec(program, size, List.of(), null),
            start,
            new JobSettings.Cadence(every, Duration.ofDays(1), 3),
            new JobSettings.Limits(
                3,
                Duration.ofHours(1),
                Duration.ofSeconds(20),
                new Lease(Duration.ofSeconds(20)),
                timeLimit),
            new JobSettings.Safeguards(Duration.ofSeconds(15), requireCheckpoint),
            null,
            script,
            null);
    Launcher launcher =
        (_, files, _) -> {
          assertThat(launches).allMatch(earlier -> earlier.closed);
          if (launchFault != null) {
            IOException fault = launchFault;
            launchFault = null;
            throw fault;
          }
          launches.add(new FakeRanks(files));
          return launches.getLast();
        };
    supervisor =
        new Supervisor(
            settings,
            JobTakeover.claim(directory, console::add),
            launcher,
            () -> now,
            new EventJournal(new JobFiles(directory), console::add, false),
            directory.resolve("scratch"));
    pass(0);
    return launches.getLast();
  }

  /** Lets time pass, and then lets the supervisor do all that is due. */
  private OptionalInt pass(long nanos) {
    now += nanos;
    OptionalInt code = OptionalInt.empty();
    for (int i = 0; i < 4 && code.isEmpty(); i++) {
      code = supervisor.step();
    }
    return code;
  }

  /** The least that a supervisor takes for a share: declared state, with no file in use. */
  private static void declareNothing(RankDraft draft) {
    new DeclaredCatalog(List.of(), List.of(), List.of(), List.of()).write(draft);
    byte[] body = Arrays.copyOf(new byte[] {1, 'C', 2}, 3 + 2 * Long.BYTES + 1);
    CRC32C sum = new CRC32C();
    sum.update(body);
    ByteBuffer row = ByteBuffer.allocate(12 + body.length).order(ByteOrder.LITTLE_ENDIAN);
    row.putInt(body.length).putInt(~body.length).putInt((int) sum.getValue()).put(body);
    SmallParts.write(draft, "files", row.array());
  }

  /** Leaves this many checkpoints. The ranks of later launches stay in their restore. */
  private void leaveCheckpoints(int count) throws IOException {
    FakeRanks ranks = start();
    for (int taken = 0; taken < count; taken++) {
      supervisor.checkpoint();
      pass(0);
      ranks.save(SupervisorTest::declareNothing);
      pass(0);
    }
    supervisor.interrupt(2);
    pass(0);
    supervisor.close();
    launchedAs = Phase.RESTORING;
  }

  /** Runs the command until it ends, with a crash in every attempt, and lists what they resumed. */
  private List<String> crashThroughout(boolean met) throws IOException {
    List<String> resumed = new ArrayList<>();
    start();
    do {
      resumed.add(launches.getLast().resumed());
      launches.getLast().crash(met);
    } while (pass(0).isEmpty() && pass(SECOND).isEmpty());
    supervisor.close();
    return resumed;
  }

  private List<Long> markedBad() {
    return JobStore.open(directory).list().stream()
        .filter(entry -> entry.markedBad() != null)
        .map(CheckpointEntry::number)
        .toList();
  }

  @AfterEach
  void close() {
    if (supervisor != null) {
      supervisor.close();
    }
  }

  @Test
  void restartsBackOffUntilTheBudgetIsSpent() throws IOException {
    start().kill(1);
    pass(0);
    assertThat(launches).hasSize(2);
    for (long millis : new long[] {100, 200}) {
      int before = launches.size();
      launches.getLast().kill(0);
      pass(0);
      pass(millis * 1_000_000 - 1);
      assertThat(launches).hasSize(before);
      pass(1);
      assertThat(launches).hasSize(before + 1);
    }
    launches.getLast().kill(0);

    assertThat(pass(0)).hasValue(137);
    assertThat(console.getLast())
        .contains("rank 0 was killed by signal 9", "giving up after 3 restarts");
  }

  @Test
  void aJobThatWasCutShortSaysThatItStartsAgainButOneThatFinishedDoesNot() throws IOException {
    start();
    supervisor.interrupt(2);
    assertThat(pass(0)).hasValue(130);
    supervisor.close();
    start().exits.putAll(Map.of(0, 0, 1, 0));
    assertThat(pass(0)).hasValue(0);
    supervisor.close();
    start();
    assertThat(console).filteredOn(line -> line.contains("starts again")).hasSize(1);
  }

  @Test
  void aSupervisorThatWakesAfterItsSuccessorHasRunLeavesTheFilesAlone(@TempDir Path project)
      throws IOException {
    start().kill(0);
    pass(0);
    JobStore successor = JobStore.open(directory);
    Epoch _ = successor.claim(successor.epoch());
    JobLocation location = JobLocation.here(new JobFiles(directory).fileJournals());
    new FileRollback(LocalFiles.INSTANCE, location, _ -> false, () -> {}).toStart();
    Path result = project.toRealPath().resolve("result");
    new FileJournal(LocalFiles.INSTANCE, location, 0, size)
        .names()
        .makingDirectory(FileName.fixed(result));
    Files.createDirectory(result);

    launches.getLast().kill(0);
    pass(0);

    assertThat(pass(SECOND)).hasValue(1);
    assertThat(console.getLast()).contains("another supervisor has claimed");
    assertThat(result).isDirectory();
  }

  @Test
  void aNewCheckpointRefillsTheBudget() {
    RestartPolicy policy = new RestartPolicy(1);
    AttemptOutcome lost = new AttemptOutcome.Lost(137, "killed");
    assertThat(policy.after(lost, null)).isInstanceOf(RestartPolicy.Restart.class);
    policy.progressed();
    assertThat(policy.after(lost, null))
        .isEqualTo(new RestartPolicy.Restart(Duration.ZERO, "killed"));
    assertThat(policy.after(lost, null)).isInstanceOf(RestartPolicy.End.class);
  }

  @Test
  void aCrashInEveryRestoreCostsOneCheckpointHoweverOftenTheCommandIsRun() throws IOException {
    leaveCheckpoints(3);

    assertThat(crashThroughout(true)).containsExactly("3", "3", "2", "2");
    assertThat(console.getLast()).contains("the checkpoint is kept", "--from 1 tries");
    assertThat(crashThroughout(true)).containsExactly("2", "2");
    assertThat(markedBad()).containsExactly(3L);
  }

  @Test
  void anOnlyCheckpointIsNotGivenUpForACrash() throws IOException {
    leaveCheckpoints(1);

    assertThat(crashThroughout(true)).containsExactly("1", "1");
    assertThat(markedBad()).isEmpty();
  }

  @Test
  void aCrashBeforeTheRanksHaveMetIsNoCheckpointsFault() throws IOException {
    leaveCheckpoints(2);

    assertThat(crashThroughout(false)).containsExactly("2", "2", "2", "2");
    assertThat(console.getLast()).contains("giving up after 3 restarts", "--from 1 tries");
    assertThat(markedBad()).isEmpty();
  }

  @Test
  void aRunThatSpendsItsWholeTimeOnRestoringDoesNotAskToBeRunAgain() throws IOException {
    leaveCheckpoints(1);
    timeLimit = Duration.ofHours(1);
    start();

    assertThat(pass(3540 * SECOND)).hasValue(124);
  }

  @Test
  void aRequeuedJobGoesOnInSpiteOfFreshWithAnotherNumberOfTasks() throws IOException {
    start = new JobSettings.Start(true, null, "7", false, false);
    leaveCheckpoints(1);
    start = new JobSettings.Start(true, null, "7", true, false);
    size = 3;

    assertThat(start().resumed()).isEqualTo("1");
  }

  @Test
  void aFailureNeverLooksLikeSuccess() {
    assertThat(new RestartPolicy(1).after(new AttemptOutcome.Failed(256, "aborted"), null))
        .isEqualTo(new RestartPolicy.End(JobStatus.State.FAILED, 1, "aborted"));
  }

  @Test
  void silenceIsNoFailureButStayingStoppedIs() throws IOException {
    FakeRanks ranks = start();
    pass(7200 * SECOND);
    ranks.frozen = true;
    // The whole job was suspended, the supervisor too.
    pass(7200 * SECOND);
    for (int i = 0; i < 38; i++) {
      pass(SECOND / 2);
    }
    assertThat(launches).hasSize(1);
    pass(SECOND / 2);
    assertThat(launches).hasSize(2);
  }

  @Test
  void theFirstCheckpointComesEarlyAndADeclineIsRetriedButAnnouncedOnce() throws IOException {
    every = new JobSettings.Every.Fixed(Duration.ofHours(1));
    FakeRanks ranks = start();
    pass(14 * SECOND);
    assertThat(ranks.orders()).isEqualTo(new SupervisorOrders(0, false, 0, 0, 1));
    pass(SECOND);
    for (long number = 1; number <= 2; number++) {
      long declined = number;
      assertThat(ranks.orders().requested()).isEqualTo(number);
      ranks.say(1, report -> report.declined(declined, DeclineReason.other("it holds a socket")));
      pass(0);
      assertThat(ranks.orders().ended()).isEqualTo(number);
      pass(2 * number * SECOND);
    }
    assertThat(console).containsExactly("checkpoint 1 was declined: rank 1: it holds a socket");
  }

  @Test
  void aTimeLimitKeepsTryingForACheckpointAndThenAdmitsThatThereIsNone() throws IOException {
    timeLimit = Duration.ofHours(1);
    FakeRanks ranks = start();
    pass(3539 * SECOND);
    assertThat(ranks.orders().requested()).isZero();
    pass(SECOND);
    assertThat(ranks.orders()).isEqualTo(new SupervisorOrders(1, true, 0, 0, 0));
    ranks.say(0, report -> report.declined(1, DeclineReason.other("the disk is full")));
    pass(0);
    assertThat(pass(SECOND)).isEmpty();
    assertThat(ranks.orders().requested()).isEqualTo(2);
    assertThat(pass(59 * SECOND)).hasValue(124);
  }

  @ParameterizedTest
  @CsvSource({"1800, 1740", "7200, 3540"})
  void theEarlierOfTheUsersAndTheSchedulersPresentLimitCounts(long given, long stopsAt)
      throws IOException {
    timeLimit = Duration.ofHours(1);
    FakeRanks ranks = start();
    supervisor.limitTime(() -> Duration.ofMinutes(20).minusNanos(now));
    pass(0);
    supervisor.limitTime(() -> Duration.ofSeconds(given).minusNanos(now));
    pass((stopsAt - 1) * SECOND);
    assertThat(ranks.orders().requested()).isZero();
    pass(SECOND);
    assertThat(ranks.orders()).isEqualTo(new SupervisorOrders(1, true, 0, 0, 0));
  }

  @Test
  void aJobThatIsFinishingHasUntilItsTimeLimit() throws IOException {
    timeLimit = Duration.ofHours(1);
    FakeRanks ranks = start();
    ranks.say(0, report -> report.phase(Phase.FINALIZED));
    pass(3540 * SECOND);
    assertThat(pass(59 * SECOND)).isEmpty();
    assertThat(pass(SECOND)).hasValue(124);
  }

  @Test
  void aSignalsCheckpointIsTriedAgainAfterADecline() throws IOException {
    FakeRanks ranks = start();
    supervisor.stop(15);
    pass(0);
    ranks.say(0, report -> report.declined(1, DeclineReason.other("it holds a socket")));
    assertThat(pass(0)).isEmpty();
    pass(SECOND);
    ranks.save();
    assertThat(pass(0)).hasValue(75);
  }

  @ParameterizedTest
  @CsvSource({"7, 1, true", "7, 0, false", "8, 1, false"})
  void freshDiscardsCheckpointsUnlessTheBatchJobThatTookThemIsRequeued(
      String id, String restarts, boolean kept) throws IOException {
    start = new JobSettings.Start(true, null, "7", false, false);
    FakeRanks ranks = start();
    supervisor.stop(15);
    pass(0);
    ranks.save();
    assertThat(pass(0)).hasValue(75);
    assertThat(console.getLast()).endsWith("again to resume, without --fresh");
    supervisor.close();

    start = new JobSettings.Start(true, null, id, !restarts.equals("0"), false);
    start();

    assertThat(JobStore.open(directory).list()).hasSize(kept ? 1 : 0);
    assertThat(launches).hasSize(kept ? 1 : 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"checkpoints/1/weights", "requests/a.txt", "attempts/1", "status"})
  void aDirectoryWithTheUsersOwnFilesUnderAJobsNamesIsRefused(String name) throws IOException {
    Path file = directory.resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, "mine");

    assertThatThrownBy(this::start).hasMessageContaining("would overwrite it");
    assertThat(file).hasContent("mine");
    assertThat(directory.toFile().list()).hasSize(1);
  }

  /** Has rank 0 ask for a checkpoint in this call, and lets the checkpoint commit. */
  private void checkpointInCall(FakeRanks ranks, long call) throws IOException {
    ranks.say(0, report -> report.ask(new RankReport.Ask(null, ranks.orders().requested(), call)));
    pass(0);
    ranks.save(SupervisorTest::declareNothing);
    supervisor.step();
  }

  private List<String> scriptAfterKillIn(long call) throws IOException {
    checkpointInCall(launches.getLast(), call);
    pass(0);
    return AttemptSpec.fromJson(launches.getLast().files.spec().read()).script().stream()
        .map(ScriptedCheckpoint::toString)
        .toList();
  }

  @Test
  void aScriptedCallKillsOnlyOnce() throws IOException {
    script = Stream.of("0:5-6:kill", "1:9").map(ScriptedCheckpoint::parse).toList();
    start();

    assertThat(scriptAfterKillIn(5)).containsExactly("0:6-6:kill=0", "1:9-9:continue");
    assertThat(scriptAfterKillIn(6)).containsExactly("1:9-9:continue");
    assertThat(launches).hasSize(3);
  }

  @Test
  void aScriptedKillIsNamedThoughAPeerReportsItsLossFirst() throws IOException {
    script = List.of(ScriptedCheckpoint.parse("0:5:kill=1"));
    FakeRanks ranks = start();
    ranks.killTakesTime = true;
    checkpointInCall(ranks, 5);
    assertThat(ranks.orders().ended()).as("what the survivors are told").isZero();
    ranks.say(
        0,
        report ->
            report.failure(new RankReport.Failure(RankReport.Cause.ACCIDENT, 1, "lost a peer")));
    pass(0);
    assertThat(console).contains("rank 1 was killed by signal 9; restarting");

    launches.getLast().kill(0);
    pass(0);
    assertThat(console.getLast()).startsWith("rank 0 was killed");
  }

  @Test
  void ranksThatAskTogetherShareOneCheckpoint() throws IOException {
    FakeRanks ranks = start();
    ranks.say(0, report -> report.ask(new RankReport.Ask(null, 0, 5)));
    pass(0);
    ranks.say(1, report -> report.ask(new RankReport.Ask(null, 0, 5)));
    ranks.say(1, report -> report.declined(1, DeclineReason.other("no")));
    pass(0);
    assertThat(ranks.orders()).isEqualTo(new SupervisorOrders(1, false, 1, 0, 0));
  }

  @Test
  void aCommitStaysInTheOrdersWhenTheNextCheckpointFailsAtOnce() {
    SupervisorOrders orders = SupervisorOrders.NONE.request(1, false).end(1, true).end(2, false);
    assertThat(SupervisorOrders.fromJson(orders.toJson()))
        .isEqualTo(new SupervisorOrders(2, false, 2, 1, 0));
  }

  @Test
  void aRanksNameAndAnOperatorsNameEachGetACheckpoint() throws IOException {
    FakeRanks ranks = start();
    JobFiles job = new JobFiles(directory);
    ControlFile request = new ControlFile(job.requests().resolve("request"));
    request.create(
        new OperatorRequest(JobStatus.read(job).owner().token(), "operator", false).toJson());
    pass(0);
    ranks.say(0, report -> report.ask(new RankReport.Ask("program", 0, 5)));
    for (int taken = 0; taken < 2; taken++) {
      ranks.save(SupervisorTest::declareNothing);
      pass(0);
    }

    assertThat(JobStore.open(directory).list())
        .extracting(CheckpointEntry::name)
        .containsExactly("program", "operator");
    assertThat(RequestProgress.read(request).text())
        .contains("checkpoint 2 (operator) is committed");
  }

  @Test
  void theDrainAndTheWriteHaveDeadlinesThatNameTheRankAndGrowAfterAMiss() throws IOException {
    FakeRanks ranks = start();
    supervisor.checkpoint();
    pass(0);
    pass(3000 * SECOND);
    assertThat(console.removeLast()).contains("Checkpoint 1 is late");
    ranks.say(0, report -> report.cut(1));
    ranks.say(1, report -> report.cut(1));
    ranks.say(0, report -> report.drained(1));
    pass(0);
    pass(3599 * SECOND);
    assertThat(console).isEmpty();
    pass(SECOND);
    assertThat(console.getLast()).contains("rank 1 did not finish the drain phase within 1");
    assertThat(ranks.orders().ended()).isEqualTo(1);

    supervisor.checkpoint();
    pass(0);
    for (int rank = 0; rank < size; rank++) {
      ranks.say(rank, report -> report.cut(2));
      ranks.say(rank, report -> report.drained(2));
    }
    pass(0);
    pass(7199 * SECOND);
    assertThat(console).hasSize(1);
    pass(SECOND);
    assertThat(console.getLast()).contains("ranks 0-1 did not finish the write phase within 2");
  }

  @Test
  void outputThatCannotBeMadeDurableIsNoFinish() throws IOException {
    Path out = Files.createFile(directory.resolve("rank-0.out"));
    Path err = Files.createFile(directory.resolve("rank-1.err"));
    List<Path> fsynced = new ArrayList<>();
    assertThat(FinalOutput.fsync(directory, 2, fsynced::add))
        .isEqualTo(new AttemptOutcome.Finished());
    assertThat(fsynced).containsExactly(out, err, directory);

    FinalOutput.Fsync failing =
        path -> {
          if (path.equals(err)) {
            throw new IOException("Input/output error");
          }
        };
    assertThat(FinalOutput.fsync(directory, 2, failing))
        .isInstanceOfSatisfying(
            AttemptOutcome.Lost.class, lost -> assertThat(lost.reason()).contains("rank-1.err"));
  }

  @Test
  void aDiskFaultAtTheFirstLaunchIsRetriedOnTheSameCheckpoint() throws IOException {
    leaveCheckpoints(2);
    launchFault = new IOException("Stale file handle");

    assertThat(start().resumed()).isEqualTo("2");
    assertThat(launches).hasSize(2);
    assertThat(markedBad()).isEmpty();
  }

  @Test
  void afterFinalizeTheOtherRanksMayFinishThoughOneHasFailed() throws IOException {
    FakeRanks ranks = start();
    ranks.say(0, report -> report.phase(Phase.FINALIZED));
    ranks.say(1, report -> report.phase(Phase.FINALIZED));
    ranks.exits.put(1, 3);
    pass(0);
    assertThat(pass(3600 * SECOND)).isEmpty();
    ranks.exits.put(0, 0);
    assertThat(pass(0)).hasValue(3);
  }

  @Test
  void anAbortThatTakesALowerRankWithItIsNotRestarted() throws IOException {
    FakeRanks ranks = start();
    ranks.say(
        1,
        report -> report.failure(new RankReport.Failure(RankReport.Cause.PROGRAM, 7, "aborted")));
    ranks.exits.putAll(Map.of(0, 137, 1, 7));

    assertThat(pass(0)).hasValue(7);
    assertThat(launches).hasSize(1);
  }

  @Test
  void aSupersededSupervisorGivesUpRatherThanRestart() throws IOException {
    FakeRanks ranks = start();
    JobStore.create(directory).claim(1);
    ranks.kill(0);
    assertThat(pass(0)).hasValue(1);
    assertThat(launches).hasSize(1);
  }

  @Test
  void aJobOnAnotherHostKeepsItsDirectoryOnlyWhileItBeats() throws IOException {
    JobFiles job = new JobFiles(directory);
    Epoch epoch = JobStore.create(directory).claim(0);
    ProcessId far = new ProcessId("far", "another kernel", ProcessId.current().pid(), 1);
    JobStatus.Owner owner =
        new JobStatus.Owner(
            "token", far, directory, directory, new Lease(Duration.ofSeconds(30)), "Main");
    JobStatus.Counts none = new JobStatus.Counts(0, 0, 0);
    try (StatusWriter statusWriter = new StatusWriter(job, size)) {
      statusWriter.show(
          new JobStatus(owner, 1, Instant.EPOCH, JobStatus.State.RUNNING, "", List.of(), none, ""),
          epoch);
      assertThatThrownBy(() -> JobTakeover.claim(directory, console::add))
          .hasMessageContaining("on far");
    }

    JobStatus.Owner brief =
        new JobStatus.Owner(
            "token", far, directory, directory, new Lease(Duration.ofMillis(200)), "Main");
    job.status()
        .write(
            new JobStatus(
                    brief,
                    1,
                    Instant.parse("2300-01-01T00:00:00Z"),
                    JobStatus.State.RUNNING,
                    "",
                    List.of(),
                    none,
                    "")
                .toJson(9));
    assertThat(JobTakeover.claim(directory, console::add).epoch().number()).isEqualTo(2);
    assertThat(epoch.isCurrent()).isFalse();
  }

  private JobStatus status() {
    return JobStatus.read(new JobFiles(directory));
  }

  /** Lets this many seconds pass, and declines every checkpoint. */
  private OptionalInt declineFor(FakeRanks ranks, int seconds) throws IOException {
    OptionalInt code = OptionalInt.empty();
    for (int i = 0; i < seconds && code.isEmpty(); i++) {
      long number = ranks.orders().requested();
      ranks.say(1, report -> report.declined(number, DeclineReason.other("a socket is open")));
      code = pass(SECOND);
    }
    return code;
  }

  @Test
  void anUnprotectedJobSaysSoAgainAndAgainUntilACheckpointCommits() throws IOException {
    every = new JobSettings.Every.Auto();
    FakeRanks ranks = start();
    assertThat(declineFor(ranks, 130)).isEmpty();
    assertThat(console)
        .filteredOn(line -> line.contains("not protected"))
        .hasSize(3)
        .last()
        .asString()
        .contains("lose 2m01s of work", "has no checkpoint", "a socket is open");

    supervisor.checkpoint();
    pass(0);
    ranks.save();
    pass(0);
    assertThat(console.getLast()).contains("protected again");
    assertThat(status().progress().atRisk()).isZero();
  }

  @Test
  void aRequiredCheckpointIsTriedEvenWithNoTimerAndEndsAJobThatCannotBeSaved() throws IOException {
    requireCheckpoint = true;
    FakeRanks ranks = start();
    assertThat(declineFor(ranks, 20)).isEmpty();
    assertThat(declineFor(ranks, 10)).hasValue(1);
    assertThat(console.getLast()).contains("--require-checkpoint", "a socket is open");
  }

  @Test
  void aRequiredCheckpointBearsWithAPassingObstacleInAJobThatHasBeenSaved() throws IOException {
    requireCheckpoint = true;
    every = new JobSettings.Every.Fixed(Duration.ofSeconds(100));
    FakeRanks ranks = start();
    pass(15 * SECOND);
    ranks.save();
    pass(0);
    assertThat(declineFor(ranks, 190)).isEmpty();
    assertThat(declineFor(ranks, 60)).hasValue(1);
  }

  @Test
  void theStatusSaysWhomACheckpointWaitsForAndALateOneIsWarnedOf() throws IOException {
    timeLimit = Duration.ofHours(1);
    FakeRanks ranks = start();
    supervisor.checkpoint();
    pass(0);
    ranks.say(0, report -> report.cut(1));
    pass(61 * SECOND);
    assertThat(console.getLast()).contains("not protected", "waiting for rank 1 to pause");
    while (status() == null || status().progress().elapsed().isZero()) {
      LockSupport.parkNanos(Lease.BEAT.toNanos() / 10);
    }
    JobProgress progress = status().progress();
    assertThat(progress.pending().waitingFor()).containsExactly(1);
    assertThat(progress.atRisk()).hasSeconds(61);
    assertThat(progress.timeLeft()).hasSeconds(3600 - 61);
  }

  @Test
  void aNameThatIsTakenIsRefused() throws IOException {
    FakeRanks ranks = start();
    JobFiles job = new JobFiles(directory);
    ControlFile request = null;
    for (String file : List.of("first", "second")) {
      request = new ControlFile(job.requests().resolve(file));
      request.create(new OperatorRequest(status().owner().token(), "best", true).toJson());
      pass(0);
      if (file.equals("first")) {
        ranks.save(SupervisorTest::declareNothing);
        assertThat(pass(0)).hasValue(75);
        supervisor.close();
        ranks = start();
      }
    }
    assertThat(RequestProgress.read(request).text()).contains("checkpoint 1 already has the name");
    assertThat(ranks.orders().requested()).isZero();
  }

  @Test
  void aRefusedCommandLeavesAStoppedJobStopped() throws IOException {
    leaveCheckpoints(1);
    JobStatus stopped = status();
    start()
        .say(
            0, report -> report.failure(new RankReport.Failure(RankReport.Cause.REFUSAL, 1, "no")));
    pass(0);
    assertThat(pass(SECOND)).hasValue(1);
    supervisor.close();

    assertThat(status().state()).isEqualTo(JobStatus.State.STOPPED);
    assertThat(status().detail()).isEqualTo(stopped.detail());
    assertThat(status().refusal()).isEqualTo("rank 0 no");
    assertThat(start().resumed()).isEqualTo("1");
    assertThat(status().refusal()).isEmpty();
  }

  @Test
  void aLongRestoreShowsHowFarItHasCome() throws IOException {
    leaveCheckpoints(1);
    FakeRanks ranks = start();
    ranks.say(0, report -> report.bytesRead(40));
    ranks.say(1, report -> report.phase(Phase.RUNNING));
    pass(4 * SECOND);
    assertThat(console.getLast()).startsWith("resuming");
    pass(SECOND);
    assertThat(console.getLast())
        .startsWith("restoring checkpoint 1: 40 B of ")
        .endsWith("1 of 2 ranks running, after 5.0 s");
  }
}
