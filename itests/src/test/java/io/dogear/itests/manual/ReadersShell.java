package io.dogear.itests.manual;

import static io.dogear.itests.manual.ManualPage.ROOT;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.cli.ParserHarness;
import io.dogear.itests.manual.ManualPage.ShellCommand;
import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import io.dogear.recovery.check.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;

/**
 * The shell of someone who reads one page and types its commands in order, in a directory with
 * stand-ins for the programs that the manual names.
 *
 * <p>A command that acts on a job needs that job in another terminal. If the page has just started
 * the job, that command runs in the background. Otherwise a stand-in is started for the purpose.
 */
final class ReadersShell implements AutoCloseable {
  private static final Pattern JOB_DIRECTORY = Pattern.compile("[\\w/-]+\\.job\\b");
  private static final Pattern ACTS_ON_A_RUNNING_JOB =
      Pattern.compile("dogear (status|checkpoint) |files/ignore");
  private static final int STOPPED = 75;

  /** A stand-in goes on for as long as its working directory has a file of this name. */
  private static final String HOLD = "hold";

  private final Path home;
  private final Job job;
  private Path directory;

  /** The job in the other terminal, or null. */
  private Run background;

  private Path backgroundDirectory;
  private boolean hasStoppedJob;

  ReadersShell(Path home) throws IOException {
    this.home = home;
    directory = home;
    job = new Job(home, 0, List.of());
    String dogear = Harness.dogear(job).stream().map(ReadersShell::quoted).collect(joining(" "));
    String script = quoted(ROOT.resolve("bin/dogear").toString());
    install(
        "dogear",
        "[ \"$1\" != --java ] || exec %s --java\nexec %s \"$@\"".formatted(script, dogear));
    install("mail", "cat >/dev/null");
  }

  private static String standIn(String name) {
    return """
      public class %s {
        public static void main(String[] args) throws Exception {
          mpi.MPI.Init(args);
          while (new java.io.File("%s").exists()) {
            Thread.sleep(50);
          }
          mpi.MPI.COMM_WORLD.barrier();
          mpi.MPI.Finalize();
        }
      }
      """
        .formatted(name, HOLD);
  }

  private static String quoted(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }

  private void install(String name, String script) throws IOException {
    Path file = Files.createDirectories(home.resolve("bin")).resolve(name);
    Files.writeString(file, "#!/bin/sh\n" + script + "\n");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }

  /** Makes the programs and files that the manual's commands name. */
  void addStandIns() throws IOException {
    List<Path> sources = new ArrayList<>();
    for (String name : List.of("Solver", "Heat", "Model")) {
      sources.add(Files.writeString(home.resolve(name + ".java"), standIn(name)));
    }
    String tally = ManualPage.read(ROOT.resolve("docs/tutorial.md")).code("java").getFirst();
    sources.add(Files.writeString(home.resolve("Tally.java"), tally));
    Path classes = home.resolve("classes");
    SnippetCompiler.compile(classes, sources.toArray(Path[]::new));
    String[] jar = {"cfe", home + "/solver.jar", "Solver", "-C", classes.toString(), "."};
    assertThat(ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, jar))
        .isZero();
    Files.writeString(home.resolve("cases"), "first\nsecond\n");
  }

  /** Runs a command, and requires success. {@code next} is the page's next command, or empty. */
  void type(ShellCommand command, String next) throws IOException {
    String line = command.line();
    if (line.contains("dogear run ") && ACTS_ON_A_RUNNING_JOB.matcher(next).find()) {
      start(line, jobDirectory(next), directory);
    } else if (line.contains("dogear resume ")) {
      if (!hasStoppedJob) {
        startStandIn(jobDirectory(line));
        stop();
      }
      start(line, jobDirectory(line), directory);
      assertThat(job.events("resuming")).as(line).isNotEmpty();
    } else {
      prepareFor(line);
      Result result = run(line);
      // Longer samples of output have times and numbers that vary.
      if (command.shownOutput().size() == 1) {
        assertThat(result.out().lines()).as(line).containsExactlyElementsOf(command.shownOutput());
      }
      if (line.contains(" --stop")) {
        awaitEnd(STOPPED);
      }
    }
  }

  private void prepareFor(String line) throws IOException {
    if (ACTS_ON_A_RUNNING_JOB.matcher(line).find()) {
      if (background == null || !job.directory().equals(jobDirectory(line))) {
        startStandIn(jobDirectory(line));
      }
    } else if (line.contains("dogear run ") && directory.equals(backgroundDirectory)) {
      discardJob();
    }
  }

  private Result run(String line) throws IOException {
    // A fixed port may be taken on the host that runs the tests.
    String filled = line.replace("127.0.0.1:500{rank}", "127.0.0.1:0");
    if (line.contains(" PID ")) {
      filled = filled.replace(" PID ", " " + background.rank(0).orElseThrow().pid() + " ");
    }
    Result result = launch(filled + "\npwd >\"$HOME/pwd\"", directory).awaitExit();
    assertThat(result.code()).as("%s%n%s%s", line, result.out(), result.err()).isZero();
    directory = Path.of(Files.readString(home.resolve("pwd")).strip());
    return result;
  }

  private Path jobDirectory(String line) {
    Matcher name = JOB_DIRECTORY.matcher(line);
    assertThat(name.find()).as("a job directory in: %s", line).isTrue();
    return directory.resolve(name.group());
  }

  private void startStandIn(Path jobDirectory) throws IOException {
    discardJob();
    String name = jobDirectory.getFileName().toString();
    String main = name.equals("Model.job") ? "Model" : "Solver";
    Path work = Files.createDirectories(jobDirectory.getParent());
    String classes = work.relativize(home.resolve("classes")).toString();
    start("dogear run -n 2 --dir %s -cp %s %s".formatted(name, classes, main), jobDirectory, work);
  }

  private void start(String line, Path jobDirectory, Path work) throws IOException {
    stop();
    backgroundDirectory = work;
    Files.writeString(work.resolve(HOLD), "");
    job.in(jobDirectory);
    background = launch("exec " + line, work);
    background.await("running");
    // A job that declares its state must get that far before it is checkpointed.
    background.until(
        "the program to get under way",
        () -> {
          var status = Harness.status(job);
          return status != null && status.ranks().stream().anyMatch(rank -> rank.calls() > 20);
        });
  }

  /** Stops the job in the other terminal, if there is one, as Ctrl-C would. */
  void stop() throws IOException {
    if (background != null) {
      background.signal("TERM");
      // On a busy host, the tutorial's job may have come to its end by now.
      awaitEnd(0, STOPPED);
    }
  }

  private void awaitEnd(Integer... codes) throws IOException {
    Result result = background.awaitExit();
    assertThat(result.code()).as(result.err()).isIn(List.of(codes));
    Files.delete(backgroundDirectory.resolve(HOLD));
    background = null;
    hasStoppedJob = true;
  }

  private void discardJob() throws IOException {
    stop();
    if (hasStoppedJob) {
      Files.move(job.directory(), Files.createTempDirectory(home, "discarded").resolve("job"));
    }
    hasStoppedJob = false;
    backgroundDirectory = null;
  }

  /** Has Bash parse a command, and Dogear parse the arguments that the command would give it. */
  void parse(String line) throws IOException {
    launch("bash -n -c " + quoted(line), directory).awaitExit().expect(0);
    // The batch script passes its arguments to dogear run.
    Matcher dogear =
        Pattern.compile("(?:bin/)?dogear (.*)")
            .matcher(line.replaceFirst("^sbatch .* dogear.sbatch ", "dogear run "));
    if (dogear.matches()) {
      String words = launch("printf '%s\\n' " + dogear.group(1), directory).awaitExit().out();
      ParserHarness.parse(words.lines().toList());
    }
  }

  private Run launch(String script, Path work) throws IOException {
    String inClone = script.replace("-cp examples/", "-cp " + quoted(ROOT + "/examples/"));
    ProcessBuilder bash = new ProcessBuilder("bash", "-e", "-o", "pipefail", "-c", inClone);
    String jdk = System.getProperty("java.home");
    Map<String, String> environment = bash.environment();
    environment.put("PATH", home + "/bin:" + jdk + "/bin:" + System.getenv("PATH"));
    environment.put("HOME", home.toString());
    environment.put("DOGEAR_JAVA_HOME", jdk);
    // Such short runs only lose by the optimising compiler.
    environment.put("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1");
    return Harness.launch(job.workingIn(work), bash).input("");
  }

  @Override
  public void close() {
    job.close();
  }
}
