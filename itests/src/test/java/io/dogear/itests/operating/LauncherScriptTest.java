package io.dogear.itests.operating;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.examples.Heat;
import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code bin/dogear} in an installation that is put together from the tests' class path. */
class LauncherScriptTest {
  private static final Path ROOT = Path.of(System.getProperty("dogear.root"));

  @TempDir Path home;

  @Tag("slow")
  @Test
  void theDemoRunsThroughALinkAndInAPathWithSpacesWhateverTheDefaultJdk() throws IOException {
    installWithJars();
    // JAVA_HOME is the first place to look, and the wrong one here.
    String path = System.getProperty("java.home") + "/bin:" + System.getenv("PATH");

    Map<String, String> environment =
        new HashMap<>(Map.of("JAVA_HOME", oldJdk(), "HOME", home.toString()));
    // It stays on this host even in an allocation, where Slurm's commands would fail.
    Path slurm = Files.createDirectory(home.resolve("slurm"));
    for (String command : List.of("srun", "squeue", "scontrol")) {
      Files.createSymbolicLink(slurm.resolve(command), Path.of("/bin/false"));
    }
    environment.putAll(
        Map.of("PATH", slurm + ":" + path, "SLURM_JOB_ID", "7", "SLURM_TASKS_PER_NODE", "4"));

    Result demo = run(environment, "demo").expect(0);

    assertThat(demo.out()).contains("bit for bit");
    assertThat(demo.err()).contains("killed by signal 9", "resuming from checkpoint 1");
    Path caches = home.resolve(".cache/dogear");
    while (PrivateFiles.list(caches).toString().contains("/lock-")) {
      LockSupport.parkNanos(100_000_000);
    }
    assertThat(caches).isDirectoryRecursivelyContaining("glob:**/rank.*");
  }

  @Test
  void ofManyFirstRunsOneMakesTheCacheAndNoneWaitsForIt() throws IOException {
    Path installed = install();
    Files.createFile(installed.resolve("lib/any.jar"));
    // This JDK's cache is made only once all commands have ended.
    Path jdk = home.resolve("jdk");
    Files.createFile(Files.createDirectories(jdk.resolve("lib")).resolve("modules"));
    Files.writeString(jdk.resolve("release"), "JAVA_VERSION=\"25\"\n");
    Path java = Files.createDirectories(jdk.resolve("bin")).resolve("java");
    Files.writeString(
        java,
        """
        #!/bin/sh
        case $* in *StartupCache*) ;; *) echo ran; exit ;; esac
        timeout 60 sh -c 'until [ -e "$HOME/ended" ]; do sleep 0.05; done'
        echo made >>"$HOME/makers"
        """);
    assertThat(java.toFile().setExecutable(true)).isTrue();
    String script =
        """
        for task in 1 2 3 4 5 6; do "$0" run & done
        wait && [ ! -e makers ] && touch ended || exit
        until [ -s makers ]; do sleep 0.05; done
        """;
    ProcessBuilder builder = new ProcessBuilder("sh", "-c", script, "" + home.resolve("link"));
    builder.environment().keySet().retainAll(Set.of("PATH"));
    builder.environment().putAll(Map.of("DOGEAR_JAVA_HOME", "" + jdk, "HOME", "" + home));

    try (Job job = new Job(home, 0, List.of())) {
      Result result = Harness.launch(job, builder).awaitExit().expect(0);

      assertThat(result.out()).isEqualTo("ran\n".repeat(6));
      assertThat(result.err()).containsOnlyOnce("preparing a faster start");
      assertThat(home.resolve("makers")).hasContent("made");
    }
  }

  @Tag("slow")
  @Test
  void aJobWithNamesThatAreNotAsciiMovesBetweenTheCLocaleAndUtf8() throws IOException {
    installWithJars();
    // The shell makes the names, so that this JVM's own locale does not matter.
    String script =
        """
        name=$(printf 'Gr\\303\\274n') && mkdir "$name" && cd "$name" || exit
        LC_ALL=C "$0" run -n 1 --at 0:2:stop -cp "$1" "$2" "$name"
        LC_ALL=C.UTF-8 "$0" run -n 1 --at 0:3:stop -cp "$1" "$2" "$name"
        LANG=no_SUCH.UTF-8 "$0" run -n 1 -cp "$1" "$2" "$name" && cat "$name.txt"
        """;
    ProcessBuilder builder =
        new ProcessBuilder(
            "sh",
            "-c",
            script,
            "" + home.resolve("link"),
            Job.classPathOf(NamedLog.class),
            NamedLog.class.getName());
    builder.environment().keySet().retainAll(Set.of("PATH"));
    builder.environment().put("DOGEAR_JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("DOGEAR_CACHE", "off");

    try (Job job = new Job(home, 0, List.of())) {
      Result result = Harness.launch(job, builder).awaitExit().expect(0);

      assertThat(result.err()).contains("resuming from checkpoint 2");
      assertThat(result.out()).isEqualTo("Gr\u00fcn en_US\n".repeat(4) + "0123");
    }
  }

  @Test
  void anotherJdkIsRefusedPlainly() throws IOException {
    install();
    assertThat(run(Map.of("DOGEAR_JAVA_HOME", oldJdk()), "demo").expect(1).err())
        .startsWith("dogear: Dogear needs JDK 25")
        .hasLineCount(1);
  }

  private void installWithJars() throws IOException {
    Path installed = install();
    for (String entry : Harness.productClassPath().split(":", -1)) {
      asJar(
          Path.of(entry),
          installed.resolve("lib/" + Integer.toHexString(entry.hashCode()) + ".jar"));
    }
    asJar(
        Path.of(Job.classPathOf(Heat.class)), installed.resolve("examples/dogear-examples-1.jar"));
  }

  private Path install() throws IOException {
    Path installed = home.resolve("my tools");
    for (String directory : List.of("bin", "lib", "examples")) {
      Files.createDirectories(installed.resolve(directory));
    }
    Path script = installed.resolve("bin/dogear");
    Files.copy(ROOT.resolve("bin/dogear"), script, StandardCopyOption.COPY_ATTRIBUTES);
    Files.copy(
        ROOT.resolve("ckpt/src/main/resources/io/dogear/ckpt/jvm.options"),
        installed.resolve("lib/jvm.options"));
    Files.copy(
        ROOT.resolve("cli/src/main/resources/io/dogear/cli/process/command.options"),
        installed.resolve("lib/command.options"));
    Files.createSymbolicLink(home.resolve("link"), script);
    return installed;
  }

  private String oldJdk() throws IOException {
    Path jdk = home.resolve("jdk-17");
    Files.copy(Path.of("/bin/false"), Files.createDirectories(jdk.resolve("bin")).resolve("java"));
    Files.writeString(jdk.resolve("release"), "JAVA_VERSION=\"17.0.25\"\n");
    return jdk.toString();
  }

  private static void asJar(Path entry, Path jar) throws IOException {
    if (Files.isDirectory(entry)) {
      java.util.spi.ToolProvider.findFirst("jar")
          .orElseThrow()
          .run(System.out, System.err, "-cf", jar.toString(), "-C", entry.toString(), ".");
    } else {
      Files.copy(entry, jar);
    }
  }

  private Result run(Map<String, String> environment, String argument) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(home.resolve("link").toString(), argument);
    builder.environment().keySet().retainAll(Set.of("PATH"));
    builder.environment().putAll(environment);
    try (Job job = new Job(home, 0, List.of())) {
      return Harness.launch(job, builder).awaitExit();
    }
  }
}
