package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The example batch script, between stand-ins for {@code dogear} and {@code scontrol}. */
class BatchScriptTest {
  @TempDir Path home;

  @ParameterizedTest
  @CsvSource({
    "75, RUNNING, '', 'run job-{task}, requeue 7'",
    "75, RUNNING, 2, 'run job-2, requeue 7_2'",
    "75, CANCELLED, '', run job-{task}",
    "124, RUNNING, '', run job-{task}",
    "0, RUNNING, 2, run job-2"
  })
  void onlyAStoppedTaskThatSlurmIsNotEndingIsRequeued(
      int code, String state, String task, String calls) throws Exception {
    // A signal may come before Dogear has a handler for it.
    Hosts.script(
        home.resolve("dogear"), "#!/bin/sh\nkill -s USR1 $$\nprintf '%s' \"$*\"\nexit " + code);
    Hosts.script(
        home.resolve("scontrol"),
        """
        #!/bin/sh
        if [ "$1" = show ]; then echo "   JobState=$STATE Reason=None"; else echo ", $*"; fi
        """);
    Path output = home.resolve("output");
    ProcessBuilder builder =
        new ProcessBuilder(
            "bash", System.getProperty("dogear.root") + "/examples/dogear.sbatch", "job-{task}");
    Map<String, String> environment = builder.environment();
    environment.clear();
    environment.putAll(
        Map.of("PATH", home + ":/usr/bin:/bin", "STATE", state, "SLURM_JOB_ID", "7"));
    if (!task.isEmpty()) {
      environment.putAll(Map.of("SLURM_ARRAY_JOB_ID", "7", "SLURM_ARRAY_TASK_ID", task));
    }

    assertThat(builder.redirectOutput(output.toFile()).start().waitFor()).isEqualTo(code);
    assertThat(Files.readString(output).strip()).isEqualTo(calls);
  }
}
