package io.dogear.itests.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProcessSettingsTest {
  @TempDir Path home;

  @Test
  void anIgnoredSignalComesBackAndADaemonOrAReflectiveDowncallDeclines() {
    try (Job job = new Job(home, 1, ProcessSettings.class)) {
      job.run("--at", "0:2:stop").expect(75);
      job.run("--at", "0:3:stop").expect(75);
      job.run().expect(0);

      assertThat(job.output(0).lines())
          .zipSatisfy(
              List.of(
                  "signal: ignored",
                  "daemon: .*process \\d+ \\(sleep\\), which a child process left behind.*",
                  "ended: saved",
                  "downcall: .*native library 'libc.*ProcessSettings.link.*function 'lrand48'.*"),
              (line, pattern) -> assertThat(line).matches(pattern));
    }
  }
}
