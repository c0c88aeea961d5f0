package io.dogear.recovery.check;

import com.grack.nanojson.JsonObject;
import io.dogear.files.output.RankOutput;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.JobStatus;
import io.dogear.recovery.control.OperatorClient;
import io.dogear.recovery.control.RequestProgress;
import io.dogear.recovery.control.TraceEvent;
import io.dogear.recovery.launch.RankJvm;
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
 * A program in a job directory, run by the real {@code dogear} command. Closing it kills whatever
 * it started.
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
  /** By name, since the command line depends on this package. */
  private static final String COMMAND = "io.dogear.cli.Dogear";

  private final Path home;
  private final int ranks;
  private final List<String> program;
  private final List<String> standingOptions = new ArrayList<>();
  private final List<Run> runs = new CopyOnWriteArrayList<>();
  private final List<Job> twins = new CopyOnWriteArrayList<>();
  private AtomicBoolean cancelled = new AtomicBoolean();
  private Duration patience = Duration.ofSeconds(Long.getLong("dogear.patience", 180));
  private Path workingDirectory;
  private Path directory;
  private List<String> gateway = List.of();
  private ProcessBuilder.Redirect input = ProcessBuilder.Redirect.PIPE;

  /** A main class, with only its own jar or directory as its class path. */
  public Job(Path home, int ranks, Class<?> main, String... arguments) {
    this(home, ranks, words(List.of("-cp", classPathOf(main), main.getName()), arguments));
  }

  /** A program in the command's own words: {@code -cp PATH MAIN ARGS} or {@code -jar JAR ARGS}. */
  public Job(Path home, int ranks, List<String> program) {
    this.home = home;
    this.ranks = ranks;
    this.program = program;
    this.workingDirectory = home;
    this.directory = home.resolve("job");
  }

  /** The jar or directory that a class came from. */
  public static String classPathOf(Class<?> type) {
    try {
      return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The directory that holds all of the job's files, and by default is its working directory. */
  public Path home() {
    return home;
  }

  /** The job directory: {@code home/job}, unless it was changed. */
  public Path directory() {
    return directory;
  }

  /** Uses another job directory from now on. */
  public Job in(Path newDirectory) {
    directory = newDirectory;
    return this;
  }

  /** From now on starts the command through another, which gets it as its last arguments. */
  public Job through(List<String> command) {
    gateway = command;
    return this;
  }

  /** Runs the program in another working directory from now on. */
  public Job workingIn(Path newDirectory) {
    workingDirectory = newDirectory;
    return this;
  }

  /** From now on gives rank 0 this file, relative to the working directory, as standard input. */
  public Job reading(Path file) {
    Path resolved = workingDirectory.resolve(file);
    if (!Files.isRegularFile(resolved)) {
      throw new IllegalArgumentException(
          "every run reads the input anew, and there is no regular file " + resolved);
    }
    input = ProcessBuilder.Redirect.from(resolved.toFile());
    return this;
  }

  /** Gives these options to every {@code dogear run} from now on, such as {@code -J-Xmx2g}. */
  public Job with(String... options) {
    standingOptions.addAll(List.of(options));
    return this;
  }

  /** From now on gives {@code main} only its own arguments, as mpiJava 1.2 and Open MPI do. */
  public Job withPlainArguments() {
    return with("--arguments=plain");
  }

  /** From now on puts three arguments before those of {@code main}, as MPJ Express does. */
  public Job withMpjArguments() {
    return with("--arguments=mpj");
  }

  /** Ends any one wait with a {@link Hang} after this long. The default is 3 minutes. */
  public Job within(Duration limit) {
    patience = limit;
    return this;
  }

  /** From now on, ranks compare type signatures and keep the details that a {@link Hang} shows. */
  public Job watched() {
    String option = "-J-D" + TraceEvent.DIRECTORY + "=" + sightings();
    try {
      Files.createDirectories(sightings());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return standingOptions.contains(option) ? this : with(option);
  }

  /** Begins a script for the job's next run. */
  public Script script() {
    return new Script(this);
  }

  /** Begins a comparison of unbroken and broken runs. They leave this job's directory alone. */
  public Check check() {
    return new Check(this);
  }

  /** Resumes the job from its newest checkpoint, and fails unless it then succeeds. */
  public Job resume() {
    Result result = rerun();
    requireMatchingTypes();
    result.expect(0);
    return this;
  }

  /** The messages in flight in the newest checkpoint of a job that has not finished. */
  public List<InFlightMessage> messages() {
    return command("inspect", "--json").expect(0).json().getArray("messages").stream()
        .map(message -> InFlightMessage.fromJson((JsonObject) message))
        .toList();
  }

  /** The directory in which the command keeps its scratch files. */
  public Path scratch() {
    return home.resolve("tmp");
  }

  /** Starts {@code dogear run}, with {@code --output} and, by default, {@code --every never}. */
  public Run start(String... options) {
    return startOnConsole(
        words(List.of("--output", home.resolve("output").toString()), options)
            .toArray(String[]::new));
  }

  /** As {@link #start}, but the ranks write to the command's own output. */
  public Run startOnConsole(String... options) {
    List<String> words =
        words(List.of("run", "-n", "" + ranks, "--dir", directory.toString()), options);
    words.addAll(1, standingOptions);
    words.addAll(1, Installation.current().runOptions());
    if (!words.contains("--every")) {
      words.addAll(List.of("--every", "never"));
    }
    if (Files.exists(sightings()) && !words.contains("--launcher")) {
      // Even inside a Slurm allocation: only this host's processes can be cleared away.
      words.addAll(List.of("--launcher", "local"));
    }
    words.addAll(program);
    return launch(words);
  }

  /** Runs {@code dogear run} to its end, with no input but what it is {@link #reading}. */
  public Result run(String... options) {
    return start(options).input("").awaitExit();
  }

  /** Runs a command on the job directory: {@code command("checkpoint", "--stop")}. */
  public Result command(String name, String... arguments) {
    return launch(words(List.of(name, directory.toString()), arguments)).awaitExit();
  }

  /** Takes a checkpoint, which must commit, without starting a JVM for it. Returns its number. */
  public long checkpoint() {
    RequestProgress answer =
        new OperatorClient(new JobFiles(directory)).checkpoint(null, false, _ -> {});
    if (answer.result() != RequestProgress.Result.COMMITTED) {
      throw new AssertionError(answer.text());
    }
    return answer.number();
  }

  /** Starts the command with exactly these arguments. */
  public Run launch(List<String> arguments) {
    try {
      List<String> command = new ArrayList<>(Installation.current().prefix());
      command.addAll(gateway);
      command.addAll(dogear());
      // Beyond a gateway, this process may be out of sight.
      if (gateway.isEmpty()) {
        command.add(command.indexOf(COMMAND), ParentWatchdog.option());
      }
      command.addAll(arguments);
      return launch(new ProcessBuilder(command).redirectInput(input));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The words that stand for {@code dogear}. */
  public List<String> dogear() throws IOException {
    Files.createDirectories(scratch());
    List<String> command = new ArrayList<>();
    command.addAll(RankJvm.java(productClassPath()));
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + scratch()));
    if (!RankJvm.choosesCollector(RankJvm.environmentOptions())) {
      command.add("-XX:+UseSerialGC");
    }
    command.addAll(Installation.current().jvmOptions());
    command.add(COMMAND);
    return command;
  }

  /** Starts any process in the job's working directory, to be killed with the job. */
  public Run launch(ProcessBuilder builder) throws IOException {
    Run run = new Run(builder.directory(workingDirectory.toFile()), this, events().size());
    runs.add(run);
    return run;
  }

  /** What a rank has written to its standard output, over all runs and restarts. */
  public String output(int rank) {
    return Run.read(outputFiles(rank).out());
  }

  /** What a rank has written to its standard error. */
  public String errors(int rank) {
    return Run.read(outputFiles(rank).err());
  }

  /** {@link #output} of each rank. */
  public List<String> outputs() {
    return IntStream.range(0, ranks).mapToObj(this::output).toList();
  }

  /** The journal's events over all runs; only those of these kinds, if any are given. */
  public List<JsonObject> events(String... kinds) {
    try {
      return EventJournal.read(new JobFiles(directory)).stream()
          .filter(event -> kinds.length == 0 || List.of(kinds).contains(event.getString("event")))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The supervisor's latest status, or null. */
  public @Nullable JobStatus status() {
    return JobStatus.read(new JobFiles(directory));
  }

  /** The class path of the command itself. */
  public static String productClassPath() {
    return Installation.current().classPath();
  }

  /** Why the job last ended, in the supervisor's words, or "". */
  public String ending() {
    JobStatus status = status();
    return status == null || !status.state().isOver() ? "" : status.detail();
  }

  /** Fails if a {@linkplain #watched watched} rank has received a message with the wrong type. */
  public void requireMatchingTypes() {
    List<TraceEvent> mismatches = sightings(TraceEvent.Kind.MISMATCH);
    if (!mismatches.isEmpty()) {
      TraceEvent seen = mismatches.getFirst();
      throw new AssertionError(
          "rank %d, %s: %s".formatted(seen.rank(), seen.site(), seen.detail()));
    }
  }

  /** From any thread: ends this job's waits and checks, with a {@code CancellationException}. */
  public void cancel() {
    cancelled.set(true);
  }

  boolean isCancelled() {
    return cancelled.get();
  }

  /** Runs the job again, and fails unless it goes on from its newest checkpoint. */
  Result rerun(String... options) {
    List<JsonObject> committed = events("committed");
    int earlier = events("resuming").size();
    Result result = run(options);
    List<JsonObject> resumed = events("resuming");
    if (committed.isEmpty()
        || resumed.size() == earlier
        || resumed.getLast().getLong("checkpoint") < committed.getLast().getLong("checkpoint")) {
      throw new AssertionError("the job did not resume from its checkpoint:\n" + result.err());
    }
    return result;
  }

  /** The same program, set up alike, in another home. It ends with this job at the latest. */
  Job twin(Path otherHome) {
    Job twin = new Job(otherHome, ranks, program).workingIn(workingDirectory).through(gateway);
    twin.standingOptions.addAll(standingOptions);
    twin.input = input;
    twin.cancelled = cancelled;
    twins.add(twin);
    return twin;
  }

  int ranks() {
    return ranks;
  }

  int requireRank(int rank) {
    if (rank < 0 || rank >= ranks) {
      throw new IllegalArgumentException("a job of " + ranks + " ranks has no rank " + rank);
    }
    return rank;
  }

  Duration patience() {
    return patience;
  }

  Path workingDirectory() {
    return workingDirectory;
  }

  RankOutput outputFiles(int rank) {
    return new RankOutput(home.resolve("output"), rank);
  }

  /** Those of one kind, rank by rank. */
  List<TraceEvent> sightings(TraceEvent.Kind kind) {
    return IntStream.range(0, ranks)
        .boxed()
        .flatMap(rank -> TraceEvent.read(sightings(), rank).stream())
        .filter(sighting -> sighting.kind() == kind)
        .toList();
  }

  private Path sightings() {
    return home.resolve("sightings");
  }

  private static List<String> words(List<String> first, String... more) {
    List<String> words = new ArrayList<>(first);
    words.addAll(List.of(more));
    return words;
  }

  @Override
  public void close() {
    twins.forEach(Job::close);
    runs.forEach(Run::destroy);
  }
}
