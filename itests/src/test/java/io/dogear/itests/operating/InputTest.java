package io.dogear.itests.operating;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InputTest {
  private static final String[] STOP = {"--at", "0:2:stop"};

  @TempDir Path home;

  private Job job(String... steps) {
    return new Job(home, 1, InputReader.class, steps);
  }

  /** Runs shell commands, in which {@code "$@"} is the job's command. */
  private static Result shell(Job job, String commands, String... options) {
    return Harness.through(job, List.of("bash", "-c", commands, "bash")).run(options);
  }

  private static String piped(String text) {
    return "printf '" + text + "' | \"$@\"";
  }

  private static String fromFile(String text) {
    return "printf '" + text + "' >input; \"$@\" <input";
  }

  @Test
  void whatTheProgramLeavesUnreadIsThereForTheNextCommand() {
    try (Job job = job("descriptor", "call", "child")) {
      Result result = shell(job, "seq 5 | { \"$@\" && cat; }", "--at", "0:2:kill").expect(0);

      assertThat(job.events("resuming")).hasSize(1);
      assertThat(job.output(0)).isEqualTo("1\n2\n");
      assertThat(result.out()).isEqualTo("3\n4\n5\n");
    }
  }

  @Test
  void otherInputIsRefusedBeforeAnyChangeAndTheSameGoesOnInTheBufferOfReadln() throws IOException {
    try (Job job = job("line", "call", "line")) {
      shell(job, piped("1\\n2\\n"), STOP).expect(75);
      Files.move(home.resolve("output"), home.resolve("elsewhere"));

      assertThat(shell(job, piped("1\\n3\\n")).expect(1).err())
          .contains("standard input does not start with the 4 bytes that rank 0 had read");
      assertThat(home.resolve("output")).doesNotExist();

      Files.move(home.resolve("elsewhere"), home.resolve("output"));
      shell(job, fromFile("1\\n2\\n")).expect(0);
      assertThat(job.output(0)).isEqualTo("1\n2\n");
    }
  }

  @Test
  @Tag("slow")
  void aFileIsReadFromItsOffsetWhichStaysWhereItIs() {
    try (Job job = job("line", "call", "line")) {
      String commands = "seq 3 >input; { read -r _; \"$@\" && cat; } <input";
      Result result = shell(job, commands, "--at", "0:2:kill").expect(0);

      assertThat(job.output(0)).isEqualTo("2\n3\n");
      assertThat(result.out()).isEqualTo("2\n3\n");
    }
  }

  @Test
  @Tag("slow")
  void aJobResumesWithoutInputUntilItReadsAgainWhichItCannotCatch() {
    try (Job job = job("line", "call", "line", "line")) {
      shell(job, piped("1\\n2\\n"), STOP).expect(75);

      assertThat(shell(job, "\"$@\" </dev/null").expect(1).err())
          .contains(
              "does not supply the 4 bytes", "rank 0 can't go on: the program reads standard");
      assertThat(job.output(0)).doesNotContain("caught");
    }
  }

  @ParameterizedTest
  @Tag("slow")
  @CsvSource({"/dev/stdin, true", "/dev/stdin, false", "descriptor, true"})
  void inputThatWasReadPastSystemInIsCheckedToo(String reader, boolean file) {
    try (Job job = job(reader, "call")) {
      shell(job, file ? fromFile("1\\n") : piped("1\\n"), STOP).expect(75);
      assertThat(shell(job, fromFile("2\\n")).expect(1).err()).contains("standard input");
    }
  }

  @Test
  @Tag("slow")
  void declaredStateTakesOtherInputOnlyWhenItsCheckpointIsNamed() {
    try (Job job = job("line", "declare")) {
      shell(job, piped("1\\n")).expect(3);
      assertThat(shell(job, piped("2\\n")).expect(1).err()).contains("add --from 1");
      shell(job, "\"$@\" </dev/null").expect(1);
      shell(job, piped("2\\n"), "--from", "1").expect(0);
      assertThat(job.output(0)).isEqualTo("1\n2\n");
    }
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(strings = {"line", "/dev/stdin"})
  void aTerminalIsReadOnlyWhileTheProgramWaitsForIt(String reader) throws IOException {
    try (Job job = job(reader, "call")) {
      // script(1) types its own input on a new terminal, and must not see the end of that input.
      String commands =
          """
          printf '%q ' "$@" >commands; echo '; read -r rest; echo "$rest" >rest' >>commands
          { seq 2; until [ -e rest ]; do sleep 0.1; done; } | script -qec 'bash commands' /dev/null
          """;
      shell(job, commands, "--at", "0:2:kill").expect(0);

      assertThat(job.output(0)).isEqualTo("1\n");
      assertThat(home.resolve("rest")).hasContent("2");
    }
  }
}
