package io.dogear.recovery.launch.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.ProcessMark;
import io.dogear.recovery.rank.ClusterLink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RankScriptTest {
  private static final String KILL_THE_SCRIPT = "kill -s KILL $PPID";
  private static final String DAEMON =
      "(setsid env -i sleep 300 & echo $! >pid); until grep -qs sleep /proc/$(cat pid)/comm; do :; done; ";

  @TempDir Path home;
  private Map<String, String> environment = Map.of();

  /** Runs a shell command in place of rank 0's JVM, and gives the exit codes that were recorded. */
  private Map<Integer, Integer> run(String attempt, String command, Path temp) throws Exception {
    start(attempt, 1, command, temp).waitFor();
    return new RankScript(new AttemptFiles(home.resolve(attempt))).exits();
  }

  private Process start(String attempt, int ranks, String command, Path temp) throws IOException {
    AttemptFiles files = new AttemptFiles(Files.createDirectories(home.resolve(attempt)));
    files.report(0).reserve(1);
    RankScript.JvmCommand rank =
        new RankScript.JvmCommand(
            List.of("/bin/sh", "-c", command, RankScript.SIZING),
            onHost -> List.of("share-of-" + onHost, "more", "-XX:ParallelGCThreads=4", "last"),
            ranks);
    ClusterLink.Route route = new ClusterLink.Route(true, false);
    ProcessMark mark = ProcessMark.create(files, ranks);
    ProcessBuilder builder =
        new ProcessBuilder(
            new RankScript(files).write(LauncherKind.HYDRA, rank, route, "", null, mark));
    builder.environment().putAll(Map.of("PMI_RANK", "0", "TMPDIR", temp.toString()));
    builder.environment().putAll(environment);
    return builder.directory(home.toFile()).start();
  }

  @AfterEach
  void endDaemon() {
    ProcessMark.endProcessesOf(new AttemptFiles(home.resolve("attempt")));
  }

  private boolean daemonRuns() throws IOException {
    long pid = Long.parseLong(Files.readString(home.resolve("pid")).strip());
    return ProcessHandle.of(pid).flatMap(process -> process.info().command()).isPresent();
  }

  @ParameterizedTest
  @CsvSource({"exit 0, true", "kill -s KILL $$, false"})
  void aRanksDaemonOutlivesOnlyAJobThatFinishes(String ending, boolean outlives) throws Exception {
    run("attempt", DAEMON + ending, home);
    assertThat(daemonRuns()).isEqualTo(outlives);
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "3, 3", "'', 4", "99, 4", "$(exit), 4"})
  void aRankGetsItsShareOfTheHostThatTheLauncherPutItOn(String onHost, int share) throws Exception {
    environment = Map.of("MPI_LOCALNRANKS", onHost);
    start("attempt", 4, "echo $0 $1 >sizing", home).waitFor();
    assertThat(home.resolve("sizing")).hasContent("share-of-" + share + " more");
  }

  @Test
  void aRequestForACheckpointDoesNotKillARankThatIsStarting() throws Exception {
    assertThat(run("attempt", "kill -s USR1 $$", home)).isEqualTo(Map.of(0, 0));
  }

  @ParameterizedTest
  @CsvSource({"touch, USR1", "touch, TERM", "mktemp, USR1", "mktemp, HUP"})
  void aSignalThatReachesACommandOfTheScriptLosesNoExitCode(String command, String signal)
      throws Exception {
    replace(command, "kill -s %s $$; PATH=${PATH#*:} exec %s \"$@\"".formatted(signal, command));

    assertThat(run("attempt", "true", home)).isEqualTo(Map.of(0, 0));
  }

  @ParameterizedTest
  @CsvSource({"1, -XX:ParallelGCThreads=1", "4, /", "64, /"})
  void aBoundRankHasNoMoreCollectorThreadsThanCores(int cores, String next) throws Exception {
    replace("nproc", "echo " + cores);
    run("attempt", "case $4 in /*) echo / ;; *) echo $4 ;; esac >next", home);

    assertThat(home.resolve("next")).hasContent(next);
  }

  /** Has the script find a shell script in place of a command. */
  private void replace(String command, String script) throws IOException {
    Path bin = Files.createDirectory(home.resolve("bin"));
    Files.writeString(bin.resolve(command), "#!/bin/sh\n" + script + "\n");
    assertThat(bin.resolve(command).toFile().setExecutable(true)).isTrue();
    environment = Map.of("PATH", bin + ":" + System.getenv("PATH"));
  }

  @Test
  void theRankItselfStillGetsSigterm() throws Exception {
    assertThat(run("attempt", "kill -s TERM $$", home)).isEqualTo(Map.of(0, 143));
  }

  @Test
  void aRankThatHasFinishedLosesItsDaemonWhenAnotherRankFails() throws Exception {
    Process script = start("attempt", 2, DAEMON, home);
    Files.createFile(home.resolve("attempt/exits/1.137"));
    script.waitFor();
    assertThat(daemonRuns()).isFalse();
  }

  @Test
  @Timeout(60)
  void aRanksDaemonIsEndedEvenIfTheScriptIsKilled() throws Exception {
    run("attempt", DAEMON + KILL_THE_SCRIPT, home);
    while (daemonRuns()) {
      Thread.sleep(20);
    }
  }

  @Test
  void whatAKilledScriptLeavesIsRemovedByTheJobsNextAttemptAndNoOtherRank() throws Exception {
    Path temp = Files.createDirectory(home.resolve("my temp"));
    assertThat(run("job/attempts/1", KILL_THE_SCRIPT, temp)).isEmpty();

    assertThat(run("job/attempts/1", "true", temp)).isEqualTo(Map.of(0, 0));
    run("other/attempts/2", "true", temp);
    assertThat(temp.toFile().list()).hasSize(1);

    run("job/attempts/10", "true", temp);
    assertThat(temp).isEmptyDirectory();
  }
}
