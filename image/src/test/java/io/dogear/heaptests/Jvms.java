package io.dogear.heaptests;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.image.TestHost;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a test's main class in a new JVM. */
final class Jvms {
  private Jvms() {}

  /** Returns what the JVM printed, having checked that it ended well. */
  static String run(Path directory, String options, Class<?> main, Object... arguments)
      throws Exception {

    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("@" + TestHost.flagsFile());
    command.addAll(List.of(options.split(" ")));
    command.addAll(
        List.of(
            "-XX:ErrorFile=" + directory.resolve("crash.log"),
            "-cp",
            System.getProperty("java.class.path"),
            main.getName()));
    for (Object argument : arguments) {
      command.add(argument.toString());
    }
    Path log = Files.createTempFile(directory, "jvm", ".log");
    Process process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      assertThat(process.waitFor(10, TimeUnit.MINUTES)).isTrue();
      assertThat(process.exitValue()).as(Files.readString(log)).isZero();
      return Files.readString(log);
    } finally {
      process.destroyForcibly();
    }
  }
}
