package io.dogear.recovery.check;

import com.grack.nanojson.JsonObject;
import io.dogear.cli.process.Installation;
import io.dogear.files.output.RankOutput;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.JobStatus;
import io.dogear.recovery.control.OperatorClient;
import io.dogear.recovery.control.RequestProgress;
import io.dogear.recovery.control.TraceEvent;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A program with a job directory, which the real {@code dogear} command runs. Closing the job kills
 * every process that it has started. A method that sets something returns this job, and affects the
 * runs that start afterwards.
 *
 * <pre>{@code
 * try (Job job = new Job(temp, 2, Ring.class, "100")) {
 *   job.run("--at", "0:17:stop").expect(75);
 *   job.run().expect(0);
 *   assertThat(job.output(0)).isEqualTo(unbroken);
 * }
 * }</pre>
 */
public final class Job implements AutoCloseable {
  final CommandLauncher launcher;
  final int ranks;
  Duration timeout = Duration.ofSeconds(Long.getLong("dogear.patience", 180));

  private final Path home;
  private final Path traces;
  private final List<String> program;
  private final List<String> runOptions = new ArrayList<>();
  private final List<Job> copies = new CopyOnWriteArrayList<>();
  private final AtomicBoolean cancelled;
  private Path directory;

  /**
   * Makes a job whose class path is only the jar or directory of its main class. Nothing runs yet.
   *
   * @param home an existing directory for all of the job's files
   * @param ranks the number of ranks
   * @param main the program's main class
   * @param arguments the program's arguments
   */
  public Job(Path home, int ranks, Class<?> main, String... arguments) {
    this(home, ranks, words(List.of("-cp", classPathOf(main), main.getName()), arguments));
  }

  /**
   * Makes a job of a program as the command line names it. Nothing runs yet.
   *
   * @param home an existing directory for all of the job's files
   * @param ranks the number of ranks
   * @param program the words {@code -cp PATH MAIN ARGS} or {@code -jar JAR ARGS}
   */
  public Job(Path home, int ranks, List<String> program) {
    this(home, ranks, program, new AtomicBoolean());
  }

  private Job(Path home, int ranks, List<String> program, AtomicBoolean cancelled) {
    this.home = home;
    this.ranks = ranks;
    this.program = program;
    this.cancelled = cancelled;
    this.traces = home.resolve("traces");
    this.directory = home.resolve("job");
    this.launcher = new CommandLauncher(this, home);
  }

  /** Returns the path of the jar or directory that a class came from, for use after {@code -cp}. */
  public static String classPathOf(Class<?> type) {
    try {
      return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns the directory with all of the job's files. It is the default working directory. */
  public Path home() {
    return home;
  }

  /** Returns the job directory, which is {@code job} in {@link #home} unless {@link #in} set it. */
  public Path directory() {
    return directory;
  }

  /** Sets the job directory, as {@code --dir} does. */
  public Job in(Path newDirectory) {
    directory = newDirectory;
    return this;
  }

  /** Sets the program's working directory. */
  public Job workingIn(Path newDirectory) {
    launcher.workingDirectory = newDirectory;
    return this;
  }

  /**
   * Gives rank 0 a file as its standard input. A relative path starts at the working directory.
   *
   * @throws IllegalArgumentException if there is no such regular file
   */
  public Job reading(Path file) {
    Path resolved = launcher.workingDirectory.resolve(file);
    if (!Files.isRegularFile(resolved)) {
      throw new IllegalArgumentException(
          "every run reads the input anew, and there is no regular file " + resolved);
    }
    launcher.input = ProcessBuilder.Redirect.from(resolved.toFile());
    return this;
  }

  /** Adds options for every {@code dogear run}, such as {@code -J-Xmx2g}. */
  public Job with(String... options) {
    runOptions.addAll(List.of(options));
    return this;
  }

  /** Gives {@code main} only its own arguments, as mpiJava 1.2 and Open MPI do. */
  public Job withPlainArguments() {
    return with("--arguments=plain");
  }

  /** Puts three arguments before those of {@code main}, as MPJ Express does. */
  public Job withMpjArguments() {
    return with("--arguments=mpj");
  }

  /**
   * Sets how long any one wait may take before it throws a {@link Hang}. The default is 3 minutes,
   * or as many seconds as the system property {@code dogear.patience} says.
   */
  public Job within(Duration limit) {
    timeout = limit;
    return this;
  }

  /** Has the ranks compare type signatures, and record the details that a {@link Hang} shows. */
  public Job watched() {
    String option = "-J-D" + TraceEvent.DIRECTORY + "=" + traces;
    try {
      Files.createDirectories(traces);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return runOptions.contains(option) ? this : with(option);
  }

  /** Begins a script for the job's next run. */
  public Script script() {
    return new Script(this);
  }

  /** Begins a comparison of unbroken and killed runs. They leave this job's directory alone. */
  public Check check() {
    return new Check(this);
  }

  /**
   * Runs the job from its newest checkpoint to its end.
   *
   * @throws AssertionError unless the job resumes that checkpoint and exits with 0
   */
  public Job resume() {
    Result result = rerun();
    requireMatchingTypes();
    result.expect(0);
    return this;
  }

  /** Returns the messages in flight in the newest checkpoint of a job that has not finished. */
  public List<InFlightMessage> messages() {
    return command("inspect", "--json").expect(0).parse().getArray("messages").stream()
        .map(message -> InFlightMessage.fromJson((JsonObject) message))
        .toList();
  }

  /**
   * Starts {@code dogear run} with these options, and does not wait. What the ranks print goes to
   * {@link #output} and {@link #errors}. The default of {@code --every} is {@code never} here.
   */
  public Run start(String... options) {
    return startOnConsole(
        words(List.of("--output", home.resolve("output").toString()), options)
            .toArray(String[]::new));
  }

  /** Starts the job as {@link #start} does, but what the ranks print goes to the {@link Result}. */
  public Run startOnConsole(String... options) {
    List<String> words =
        words(List.of("run", "-n", "" + ranks, "--dir", directory.toString()), options);
    words.addAll(1, runOptions);
    words.addAll(1, Installation.current().runOptions());
    if (!words.contains("--every")) {
      words.addAll(List.of("--every", "never"));
    }
    if (Files.exists(traces) && !words.contains("--launcher")) {
      // Even inside a Slurm allocation, since only this host's processes can be killed from here.
      words.addAll(List.of("--launcher", "local"));
    }
    words.addAll(program);
    return launcher.start(words);
  }

  /** Calls {@link #start} and waits for the end. The input is empty, unless {@link #reading}. */
  public Result run(String... options) {
    return start(options).input("").awaitExit();
  }

  /** Runs a command on the job directory to its end: {@code command("checkpoint", "--stop")}. */
  public Result command(String name, String... arguments) {
    return launcher.start(words(List.of(name, directory.toString()), arguments)).awaitExit();
  }

  /**
   * Checkpoints the running job, waits for the commit, and returns the checkpoint's number.
   *
   * @throws AssertionError if the checkpoint is declined
   */
  public long checkpoint() {
    RequestProgress answer =
        new OperatorClient(new JobFiles(directory)).checkpoint(null, false, _ -> {});
    if (answer.result() != RequestProgress.Result.COMMITTED) {
      throw new AssertionError(answer.text());
    }
    return answer.number();
  }

  /** Returns what a rank has written to its standard output, over all runs and restarts. */
  public String output(int rank) {
    return Run.read(outputFiles(rank).out());
  }

  /** Returns what a rank has written to its standard error, over all runs and restarts. */
  public String errors(int rank) {
    return Run.read(outputFiles(rank).err());
  }

  /** Returns the {@link #output} of each rank, in the order of the ranks. */
  public List<String> outputs() {
    return IntStream.range(0, ranks).mapToObj(this::output).toList();
  }

  /**
   * Returns the events in the job's journal over all runs, oldest first. Each has the keys {@code
   * time}, {@code event} (its kind) and {@code message}; docs/operating.md lists the others.
   *
   * @param kinds such as {@code committed}, or none for all events
   */
  public List<JsonMap> events(String... kinds) {
    return EventJournal.read(new JobFiles(directory)).stream()
        .filter(event -> kinds.length == 0 || List.of(kinds).contains(event.getString("event")))
        .map(JsonMap::new)
        .toList();
  }

  /** Returns why the job last ended, in the supervisor's words, or "" if it has not ended. */
  public String ending() {
    JobStatus status = status();
    return status == null || !status.state().isOver() ? "" : status.detail();
  }

  /**
   * Checks the messages that the ranks of a {@linkplain #watched watched} job have received.
   *
   * @throws AssertionError if a receive's type signature differed from the send's
   */
  public void requireMatchingTypes() {
    List<TraceEvent> mismatches = traced(TraceEvent.Kind.MISMATCH);
    if (!mismatches.isEmpty()) {
      TraceEvent seen = mismatches.getFirst();
      throw new AssertionError(
          "rank %d, %s: %s".formatted(seen.rank(), seen.site(), seen.detail()));
    }
  }

  /** Ends this job's waits and checks with a {@code CancellationException}, from any thread. */
  public void cancel() {
    cancelled.set(true);
  }

  /** Kills every process that this job and its checks have started. The files stay. */
  @Override
  public void close() {
    copies.forEach(Job::close);
    launcher.destroyAll();
  }

  boolean isCancelled() {
    return cancelled.get();
  }

  @Nullable JobStatus status() {
    return JobStatus.read(new JobFiles(directory));
  }

  /** Runs the job again, and fails unless it goes on from its newest checkpoint. */
  Result rerun(String... options) {
    List<JsonMap> committed = events("committed");
    int earlier = events("resuming").size();
    Result result = run(options);
    List<JsonMap> resumed = events("resuming");
    if (committed.isEmpty()
        || resumed.size() == earlier
        || resumed.getLast().getLong("checkpoint") < committed.getLast().getLong("checkpoint")) {
      throw new AssertionError("the job did not resume from its checkpoint:\n" + result.err());
    }
    return result;
  }

  /** The same program with the same settings, in another home. It is closed with this job. */
  Job copyIn(Path otherHome) {
    Job copy = new Job(otherHome, ranks, program, cancelled).workingIn(launcher.workingDirectory);
    copy.runOptions.addAll(runOptions);
    copy.launcher.input = launcher.input;
    copy.launcher.command = launcher.command;
    copies.add(copy);
    return copy;
  }

  int requireRank(int rank) {
    if (rank < 0 || rank >= ranks) {
      throw new IllegalArgumentException("a job of " + ranks + " ranks has no rank " + rank);
    }
    return rank;
  }

  RankOutput outputFiles(int rank) {
    return new RankOutput(home.resolve("output"), rank);
  }

  /** The trace events of one kind, rank by rank. */
  List<TraceEvent> traced(TraceEvent.Kind kind) {
    return traced().stream().filter(event -> event.kind() == kind).toList();
  }

  /** All trace events, rank by rank. */
  List<TraceEvent> traced() {
    return IntStream.range(0, ranks)
        .boxed()
        .flatMap(rank -> TraceEvent.read(traces, rank).stream())
        .toList();
  }

  private static List<String> words(List<String> first, String... more) {
    List<String> words = new ArrayList<>(first);
    words.addAll(List.of(more));
    return words;
  }
}
