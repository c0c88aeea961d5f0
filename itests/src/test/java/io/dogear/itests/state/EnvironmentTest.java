package io.dogear.itests.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EnvironmentTest {
  @TempDir Path temp;

  @Test
  void whatTheProgramSetUpInItsJvmOutlivesTwoKills() throws Exception {
    Stage stage = new Stage(temp, "job");
    stage.crashIn(0, 1);
    try (Job job = stage.job(1, EnvironmentUser.class)) {
      String input = "first" + " ".repeat(9000) + "\nsecond" + " ".repeat(9000) + "\nthird\n";
      Result result = job.startOnConsole().input(input).awaitExit().expect(0);

      assertThat(job.events("resuming")).hasSize(2);
      assertThat(stage.read("report"))
          .isEqualTo(
              """
              first 0 one-1:5 0:2 heirloom virtual timed 4950 499500
              second 01 one-1:56 1:23 heirloom virtual timed 4950 499500
              third 012 one-1:567 2:234 heirloom virtual timed 4950 499500
              parallelism 2, common 3
              grün null
              1.234,5 Asia/Tokyo
              true solver true
              helper TERMINATED
              my driver !evil.*
              changed hashes: []
              time goes on: true
              hook ran with heirloom
              """);
      assertThat(stage.home.resolve("scratch")).doesNotExist();
      // The console shows each draw twice: before the kill, and again after it.
      List<String> draws = result.out().lines().toList();
      assertThat(draws).containsExactly(draws.get(0), draws.get(0), draws.get(2), draws.get(2));
    }
  }

  @Test
  void threeLoggingFrameworksKeepTheirSettingsAndTheirFiles() throws Exception {
    Stage stage = new Stage(temp, "job");
    stage.crashIn(1, 3);
    try (Job job = stage.job(1, LoggerUser.class)) {
      job.run(
              Stage.resource("java.util.logging.config.file", "logging.properties"),
              Stage.resource("logback.configurationFile", "logback.xml"),
              Stage.resource("log4j2.configurationFile", "log4j2.xml"))
          .expect(0);

      assertThat(job.events("resuming")).hasSize(2);
      assertThat(job.output(0)).as("sized by a property").contains("common pool: 5");
      String steps = "@step 0\n@step 1\n@step 2\n@step 3\n";
      String libraries = steps.replace("@", "DEBUG solver me ") + "INFO late me end\n";
      assertThat(stage.files())
          .isEqualTo(
              Map.of(
                  "",
                  "directory",
                  "jul.log",
                  steps.replace("@", "FINE solver ") + "INFO late end\n",
                  "jul-added.log",
                  steps.replace("@", "FINE solver "),
                  "logback.log",
                  libraries,
                  "log4j.log",
                  libraries));
    }
  }

  @Test
  void resourcesCloseAndReopenWhatCannotBeSaved() throws Exception {
    Stage stage = new Stage(temp, "job");
    stage.crashIn(0);
    try (Job job = stage.job(2, ResourceUser.class)) {
      job.run().expect(0);

      assertThat(job.events("resuming")).hasSize(1);
      String events = "[-b, -a, +a, +b, false>true, -b, -a, +a, +b, false>true] true true\n";
      assertThat(job.outputs())
          .containsExactly(events + "java.io.IOException: not now, and b is open: true\n", events);
    }
  }

  @Test
  void whatCannotBeSavedIsNamedAndTheJobRunsOn() throws Exception {
    Stage stage = new Stage(temp, "job");
    try (Job job = stage.job(1, Obstructor.class)) {
      job.run().expect(0);

      assertThat(job.output(0).lines())
          .zipSatisfy(
              List.of(
                  "plain: saved",
                  "light: saved",
                  "scheduled: saved",
                  "timer: saved",
                  "worker: saved",
                  "socket: .*a socket .* at Obstructor.connections: local 'server'.*org.crac.Resource.*declare the program's state.*",
                  "blocked: .*thread 'listener' .* blocking call.*ServerSocket.accept.*",
                  "channel: .*a socket.*Obstructor.connections.*",
                  "child: .*child process \\d+ .*sleep.*Obstructor.connections.*",
                  "mapping: .*address of off-heap memory .* at Obstructor.files: local.*",
                  "deleted: .*/gone \\(deleted\\).*nameless.*",
                  "listener: .*Obstructor.* listens for notifications from one of the JVM's own.*",
                  "context: saved",
                  "service: .*added a service to the JDK's security provider SUN.*",
                  "signal: .*installed as a signal handler.*",
                  "unsafe: .*address of off-heap memory .* in raw memory.*",
                  "segment: saved",
                  "local: .*address of off-heap memory .* at Obstructor.addresses: local 'address'.*",
                  "field: .*address of off-heap memory .* in a Cursor at .*local 'cursor'.*",
                  "pointer: .*address of off-heap memory .* in a memory segment.*",
                  "nothing: saved",
                  "dropped: .*a socket or pipe, made by .*Obstructor.main.*",
                  "jni: .*native library 'libprefs.so'.*Obstructor.main.*--reload-native prefs.*",
                  "downcall: .*3 things can't be saved:.*libprefs.*'libc.*Obstructor.downcall.*function 'drand48'.*a socket or pipe.*"),
              (line, pattern) -> assertThat(line).matches(pattern));
    }
  }
}
