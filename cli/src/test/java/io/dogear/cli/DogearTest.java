package io.dogear.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.JobStatus;
import io.dogear.recovery.control.Lease;
import io.dogear.recovery.control.ProcessId;
import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.store.JobStore;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class DogearTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  private int execute(String... words) {
    return Dogear.commandLine("")
        .setOut(new PrintWriter(out))
        .setErr(new PrintWriter(err))
        .execute(words);
  }

  @ParameterizedTest
  @CsvSource({
    "30s, PT30S",
    "10 min, PT10M",
    "1H30M, PT1H30M",
    "1h 5 sec, PT1H5S",
    "1.5h, PT90M",
    "2d, PT48H",
    "1-02:03:04, PT26H3M4S",
    "0:30:00, PT30M"
  })
  void timesAreReadAsPeopleTypeThem(String typed, Duration meant) {
    assertThat(new Durations().convert(typed)).isEqualTo(meant);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "run Main | -n",
        "run -n 0 Main | -n must be from 1",
        "run -n 2 | name the program",
        "run -n 2 -cp nowhere Main | there is no class Main",
        "run -n 2 -cp a -jar b.jar | either -cp",
        "run -n 2 -jar nowhere.jar --every x | can't read the jar",
        "run -n 2 --every 10 Main | with its unit",
        "run -n 2 --every 1h30 Main | with its unit",
        "run -n 2 --every 0s Main | between 1ms",
        "run -n 2 --evry 1s Main | --every",
        "run -n 2 --dir  Main | --dir is empty",
        "run -n 2 --output  Main | --output is empty",
        "run -n 2 --launcher Local --no-shm Main | needs a native MPI",
        "run -n 2 --at 2:1 Main | names a rank",
        "run -n 2 --at 0:0 Main | not a step",
        "run -n 2 -n 3 Main | only once",
        "run -n 2 --reload-native a,,b Main | needs a library's name",
        "run -n 2 --on-event true --events failed,nothing PROGRAM | no event 'nothing'",
        "run -n 2 -JXmx1g Main | -J-Xmx1g",
        "check -n 2 --scratch nowhere PROGRAM | there is no directory nowhere",
        "check -n 2 --ignore  PROGRAM | would leave out every line",
        "check -n 2 --input nowhere PROGRAM | no regular file",
        "check -n 2 --exit-code 256 PROGRAM | from 0 to 255",
        "check -n 2 --kills 2 --every-call PROGRAM | only one of",
        "check -n 2 --at 2:1 PROGRAM | has no rank 2",
        "checkpoint job --name a/b | name",
        "stats job | status"
      })
  void badUsageIsNamedAndExitsWithTwo(String words, String message) {
    List<String> program = List.of("-cp", Job.classPathOf(Dogear.class), Dogear.class.getName());
    String[] typed =
        Stream.of(words.split(" ", -1))
            .flatMap(word -> word.equals("PROGRAM") ? program.stream() : Stream.of(word))
            .toArray(String[]::new);

    assertThat(execute(typed)).isEqualTo(2);
    assertThat(err.toString()).contains(message);
    assertThat(out.toString()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Main", "-jar"})
  void aProgramsOwnArgumentsStayAsTheyWereTyped(String how) throws Exception {
    List<String> own = List.of("--", "--help", "-n", "", "@x", "run", "-jar", "\"${HOME}\"", "--");
    List<String> words = new ArrayList<>(List.of("run", "-n", "2", how));
    words.addAll(how.equals("-jar") ? List.of("a b.jar") : List.of());
    words.addAll(own);

    CommandLine line = Dogear.commandLine("run");
    line.parseArgs(words.toArray(String[]::new));

    RunCommand run = line.getSubcommands().get("run").getCommand();
    assertThat(run.program.invocation().arguments()).isEqualTo(own);
    assertThat(line.getSubcommands().get("run").isUsageHelpRequested()).isFalse();
  }

  @Test
  void repeatedOptionsKeepAllTheirValuesInOrder() {
    CommandLine line = Dogear.commandLine("run");
    line.parseArgs("run -x A=1 -J-Xss2m -n 2 -Dk=v -x B --arguments mpj Main".split(" ", -1));

    RunCommand run = line.getSubcommands().get("run").getCommand();
    assertThat(run.program.words())
        .containsExactly("-J-Xss2m", "-J-Dk=v", "-x", "A=1", "-x", "B", "--arguments=mpj");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0:17-17:continue", "3:5-9:stop", "1:2-2:kill=0", "0:0+250ms:kill=1"})
  void aStepSurvivesItsText(String text) {
    assertThat(ScriptedCheckpoint.parse(text)).hasToString(text);
  }

  @Test
  void everyCommandHasHelpAndCompletion() {
    assertThat(execute("completion")).isZero();
    for (String command : Dogear.commandLine("").getSubcommands().keySet()) {
      assertThat(out.toString()).contains("_picocli_dogear_" + command);
      assertThat(execute(command, "--help")).isZero();
      assertThat(out.toString()).contains("dogear " + command);
    }
  }

  @Test
  void aProgramCompilesAgainstTheClassPath(@TempDir Path directory) throws IOException {
    Path source = directory.resolve("A.java");
    Files.writeString(
        source,
        "class A { mpi.Cartcomm a; mpi.CartComm b; org.crac.Resource c; int d = mpi.MPI.COMM_WORLD.getRank(); }");
    assertThat(execute("classpath")).isZero();
    assertThat(
            javax.tools.ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-cp", out.toString().strip(), source.toString()))
        .isZero();
  }

  @Test
  void statusIsOfferedToPrometheusWithItsLabelsEscaped(@TempDir Path parent) throws IOException {
    Path directory = JobStore.create(parent.resolve("a\"b")).directory();
    JobStatus.Owner owner =
        new JobStatus.Owner(
            "token",
            ProcessId.current(),
            directory,
            parent,
            new Lease(Duration.ofSeconds(20)),
            "Main");
    List<JobStatus.RankStatus> ranks =
        List.of(new JobStatus.RankStatus(0, ProcessId.current(), 12, "recv", List.of()));
    JobStatus status =
        new JobStatus(
            owner,
            1,
            Instant.EPOCH,
            JobStatus.State.RUNNING,
            "",
            ranks,
            new JobStatus.Counts(2, 0, 1),
            "a socket");
    new JobFiles(directory).status().create(status.toJson(1));

    assertThat(execute("status", directory.toString(), "--prometheus")).isZero();
    assertThat(out.toString())
        .contains(
            "a\\\"b\",state=\"running\"} 1\n",
            "a\\\"b\"} 2\n",
            "# TYPE dogear_restarts_total counter");
    assertThat(execute("status", directory.toString())).isZero();
    assertThat(out.toString())
        .contains("Declined:   a socket", "WAITING IN")
        .containsPattern("12 +recv");
  }
}
