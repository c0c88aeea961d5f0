package io.dogear.cli;

import io.dogear.base.jdk.SignalHandlers;
import io.dogear.cli.command.BaseCommand;
import io.dogear.cli.command.OptionTable;
import io.dogear.cli.launch.RecordedCommand;
import io.dogear.recovery.control.EventHook;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.Lease;
import io.dogear.recovery.control.ProcessId;
import io.dogear.recovery.control.ProgramInvocation;
import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.launch.Launcher;
import io.dogear.recovery.launch.LocalLauncher;
import io.dogear.recovery.launch.RankJvm;
import io.dogear.recovery.launch.ToolOptions;
import io.dogear.recovery.launch.cluster.ClusterLauncher;
import io.dogear.recovery.scheduler.Allocation;
import io.dogear.recovery.scheduler.SignalListener;
import io.dogear.recovery.scheduler.TimeLimitCountdown;
import io.dogear.recovery.supervisor.JobSettings;
import io.dogear.recovery.supervisor.JobSpec;
import io.dogear.recovery.supervisor.JobTakeover;
import io.dogear.recovery.supervisor.Supervisor;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** {@code dogear run}. */
final class RunCommand extends BaseCommand {
  final ProgramOptions program = new ProgramOptions();
  private final LocalOptions local = new LocalOptions();
  private final WatchOptions watch = new WatchOptions();
  private final ClusterOptions cluster = new ClusterOptions();

  private @Nullable Path directory;
  private JobSettings.Every every = new JobSettings.Every.Auto();
  private Duration mtbf = Duration.ofHours(24);
  private int keep = 3;
  private @Nullable Path output;
  private boolean tagOutput;
  private @Nullable String from;
  private boolean fresh;
  private boolean acceptChanges;
  private @Nullable Duration timeLimit;
  private int maxRestarts = 5;
  private Duration checkpointTimeout = Duration.ofHours(1);
  private Duration frozenAfter = Duration.ofSeconds(20);
  private Duration lease = Duration.ofSeconds(20);
  private List<ScriptedCheckpoint> script = new ArrayList<>();
  private boolean verbose;

  @Override
  protected void declare(OptionTable options) {
    spec.usageMessage()
        .header("Run a job, or resume it from its last checkpoint.")
        .customSynopsis(
            "dogear run -n N [OPTIONS] (FILE.java | -cp CLASSPATH MAIN | -jar JAR) [ARGS...]")
        .description(
            "Starts the program on N ranks, takes checkpoints on a timer, and restarts the ranks from the last checkpoint if one of them is killed. If the job directory holds an unfinished job, the command resumes that job.%n%nSIGUSR1 takes a checkpoint. SIGTERM and Ctrl-C take a checkpoint and stop the job. A second Ctrl-C stops the job at once.",
            "%nThe exit code is 0 if the job has finished, 75 if it has stopped at a checkpoint, 124 if the time limit came with no new checkpoint, 2 if the command line is wrong, and 1 if a restart was refused or the program failed. Any other code is the program's own, or 128 plus a signal's number.%n")
        .sortOptions(false)
        .footer(
            "%nExamples:",
            "  dogear run -n 4 Heat.java 2000",
            "  dogear run -n 4 -Xmx4g -cp classes Heat 2000",
            "  dogear run -n 16 --dir heat.job --every 10m --time-limit 12h -jar heat.jar");
    program.declare(options);
    declareOwn(options);
    local.declare(options);
    watch.declare(options);
    cluster.declare(options);
  }

  private void declareOwn(OptionTable options) {
    options.path(
        "--dir=DIR",
        given -> directory = given,
        "The job directory, which holds the job's checkpoints. Default: the main class's simple name plus .job, such as Heat.job.");
    options.value(
        "--every=WHEN",
        JobSettings.Every.class,
        new Durations.Interval(),
        given -> every = given,
        "The time between checkpoints, such as 30s, 10m or 1h30m, or 'never'. The default, 'auto', chooses the time from the cost of a checkpoint and --mtbf.");
    options.value(
        "--mtbf=TIME",
        Duration.class,
        new Durations(),
        given -> mtbf = given,
        "The mean time between failures that you expect for the whole job. A shorter time makes '--every auto' take checkpoints more often. Default: 24h.");
    options.number(
        "--keep=K",
        given -> keep = given,
        "How many of the newest checkpoints to keep. Checkpoints with a name are kept in addition. Default: 3.");
    options.path(
        "--output=DIR",
        given -> output = given,
        "Write each rank's standard output and error to DIR/rank-N.out and DIR/rank-N.err. Unlike a terminal, these files show no line twice after a restart.");
    options.flag(
        "--tag-output",
        given -> tagOutput = given,
        "Begin each line of output with its rank's number, as Open MPI's mpirun does.");
    options.text(
        "--from=ID|NAME",
        given -> from = given,
        "Start from the checkpoint with this number or name. For another job's checkpoint, give JOBDIR:ID, JOBDIR:NAME, or JOBDIR for its newest. You may also give a directory that 'dogear copy' has made. Once the job has taken a checkpoint of its own, the same command resumes from the job's newest checkpoint.");
    options.flag(
        "--fresh",
        given -> fresh = given,
        "Start the program from the beginning, and delete the job's checkpoints that have no name. Together with --from, go back to that checkpoint even if the job has got further since.");
    options.flag(
        "--accept-changes",
        given -> acceptChanges = given,
        "Resume even though the program's code, class-path resources or settings have changed. Dogear still refuses if the saved state might not fit the new code.");
    options.value(
        "--time-limit=TIME",
        Duration.class,
        new Durations(),
        given -> timeLimit = given,
        "Take a checkpoint and stop, with exit code 75, shortly before this much time has passed. In a batch job, Dogear reads the limit by itself.");
    options.number(
        "--max-restarts=K",
        given -> maxRestarts = given,
        "Give the job up after this many restarts in a row with no new checkpoint between them. Default: 5.");
    options.value(
        "--checkpoint-timeout=TIME",
        Duration.class,
        new Durations(),
        given -> checkpointTimeout = given,
        "Decline a checkpoint if some rank does not reach a place where it can be saved within this time, or if a later phase, such as writing the files, takes as long. The job runs on. Default: 1h.");
    options.value(
        "--frozen-after=TIME",
        Duration.class,
        new Durations(),
        given -> frozenAfter = given,
        "Restart the job if a signal such as SIGSTOP holds a rank for this long. A long computation does not count. Default: 20s.");
    options.value(
        "--lease=TIME",
        Duration.class,
        new Durations(),
        given -> lease = given,
        "How long a rank or a host may give no sign of life before it counts as dead. On a cluster, make this longer than the longest garbage collection pause. Default: 20s.");
    options.repeated(
        "--at=STEP",
        new Steps(),
        given -> script = given,
        "For tests: take a checkpoint at an exact place. STEP is RANK:CALL, and each rank counts its MPI calls from 1. So 0:17 is rank 0's 17th call, 0:17-20 is each of four calls, and 0:17- is every call from the 17th on. With +DELAY, as in 0:17+2s, the checkpoint comes that long after the call began. Add :stop to stop the job then, :kill to kill that rank, or :kill=RANK to kill another rank. May be repeated.");
    options.flag(
        "-v, --verbose",
        given -> verbose = given,
        "Also print routine events, such as each checkpoint.");
  }

  @Override
  public Integer call() throws IOException {
    long begun = System.nanoTime() - ProcessId.currentAge().toNanos();
    Consumer<String> console = this::say;
    ClusterLauncher.Site site = cluster.site(program, console);
    JobSettings settings = settings(site != null);
    settings.spec().missingCalls().forEach(call -> console.accept("warning: " + call));
    JobTakeover takeover = JobTakeover.claim(directory(settings.spec().mainClass()), console);
    JobFiles job = new JobFiles(takeover.store().directory());
    EventJournal journal = new EventJournal(job, console, verbose);
    Path scratch = PrivateFiles.scratchName();
    RankJvm jvm = new RankJvm(program.jvmOptions, tagOutput);
    Launcher launcher =
        site == null
            ? new LocalLauncher(jvm, scratch)
            : new ClusterLauncher(site, jvm, scratch, journal);
    try (EventHook _ = watch.startHook(journal, job, console);
        Supervisor supervisor =
            new Supervisor(
                settings, takeover, launcher, () -> System.nanoTime() - begun, journal, scratch);
        SignalListener listener =
            new SignalListener(supervisor::checkpoint, supervisor::stop, journal)) {
      obeySignals(supervisor);
      followScheduler(site, supervisor, listener, journal);
      return supervisor.run(() -> record(job));
    } finally {
      PrivateFiles.remove(scratch);
    }
  }

  private void followScheduler(
      ClusterLauncher.@Nullable Site site,
      Supervisor supervisor,
      SignalListener listener,
      EventJournal journal) {
    Allocation allocation = cluster.allocation;
    if (allocation != null) {
      supervisor.limitTime(TimeLimitCountdown.start(allocation, journal)::timeLeft);
      // Ranks that are the scheduler's own tasks report its signals themselves.
      if (site == null || !site.command().startsSchedulerTasks()) {
        listener.start(allocation);
      }
    }
  }

  /** The options that ask for something once are no part of the job's command. */
  private void record(JobFiles job) {
    Set<String> once = Set.of("--fresh", "--at", "--accept-changes");
    List<String> words = program.selfContained().without(once).toList();
    try {
      new RecordedCommand(Path.of("").toAbsolutePath(), words).write(job);
    } catch (IOException e) {
      PrivateFiles.remove(job.command().file());
      say("warning: the command could not be recorded, so 'dogear resume' won't know it: " + e);
    }
  }

  private JobSettings settings(boolean isCluster) throws IOException {
    ProgramInvocation invocation = program.invocation();
    require(keep >= 1, "--keep must be at least 1");
    require(maxRestarts >= 0, "--max-restarts can't be negative");
    require(!Path.of("").equals(directory), "--dir is empty; is a variable unset?");
    require(!Path.of("").equals(output), "--output is empty; is a variable unset?");
    require(
        output == null || !tagOutput,
        "--output already gives each rank its own files, so leave out --tag-output");
    require(lease.compareTo(Lease.SHORTEST.length()) >= 0, "--lease must be at least 2s");
    ToolOptions tools = new ToolOptions(program.jvmOptions);
    String port = tools.sharedDebuggerPort();
    require(
        port == null || program.ranks == 1 || isCluster,
        "all ranks would wait for a debugger on port "
            + port
            + "; give each its own, as in address=127.0.0.1:500{rank}");
    if (tools.hasDebugger()
        && !isCluster
        && !spec.commandLine().getParseResult().hasMatchedOption("--lease")) {
      // A rank at a breakpoint is silent, and must not count as dead.
      lease = Duration.ofDays(1);
    }
    for (ScriptedCheckpoint step : script) {
      require(
          Math.max(step.rank(), step.victim()) < program.ranks,
          "--at names a rank that the job does not have");
    }
    return new JobSettings(
        new JobSpec(invocation, program.ranks, program.jvmOptions, program.convention),
        new JobSettings.Start(fresh, from, cluster.allocation).acceptingChanges(acceptChanges),
        new JobSettings.Cadence(every, mtbf, keep),
        new JobSettings.Limits(
            maxRestarts, checkpointTimeout, frozenAfter, new Lease(lease), timeLimit),
        watch.safeguards(),
        output == null ? null : output.toAbsolutePath(),
        script,
        local.settings(program));
  }

  private void require(boolean condition, String message) {
    if (!condition) {
      throw misuse(message);
    }
  }

  private Path directory(String main) {
    return directory != null
        ? directory
        : Path.of(main.substring(main.lastIndexOf('.') + 1) + ".job");
  }

  private static void obeySignals(Supervisor supervisor) {
    AtomicBoolean interrupted = new AtomicBoolean();
    SignalHandlers.handle("USR1", _ -> supervisor.checkpoint());
    SignalHandlers.handle("TERM", supervisor::stop);
    SignalHandlers.handle("HUP", supervisor::stop);
    SignalHandlers.handle(
        "INT",
        signal -> {
          if (interrupted.getAndSet(true)) {
            supervisor.interrupt(signal);
          } else {
            supervisor.stop(signal);
          }
        });
  }

  static final class Steps implements ITypeConverter<ScriptedCheckpoint> {
    @Override
    public ScriptedCheckpoint convert(String text) {
      try {
        return ScriptedCheckpoint.parse(text);
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(e.getMessage());
      }
    }
  }
}
