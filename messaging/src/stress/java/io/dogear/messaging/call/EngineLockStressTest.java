package io.dogear.messaging.call;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.jdk.AsymmetricFence;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@link EngineLockRaces} under jcstress, with the fence and without it. */
class EngineLockStressTest {
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  /** One JVM for each race, with the compilers that a rank has. */
  private static final String OPTIONS =
      "-v -c 2 -f 1 -fsm 1 -sc false -af NONE -iters 5 -time 1000"
          + " -jvmArgs -XX:+TieredCompilation";

  @TempDir Path directory;

  private record Run(int exitCode, String output) {}

  @Test
  void noTwoThreadsAreEverInside() throws Exception {
    Run run = jcstress(CLASS_PATH);
    assertThat(run.exitCode).as(run.output).isZero();
    assertThat(run.output)
        .containsPattern("\\[OK] \\S+InvitedHelper")
        .containsPattern("\\[OK] \\S+SecondThread");
  }

  @Test
  void withoutTheFenceBothRacesLoseAnUpdate() throws Exception {
    Path source =
        Files.writeString(
            directory.resolve("AsymmetricFence.java"),
            "package %s; public class AsymmetricFence { public static void impose(Thread t) {} }"
                .formatted(AsymmetricFence.class.getPackageName()));
    Path planted = directory.resolve("planted");
    String[] arguments = {"-proc:none", "-d", planted.toString(), source.toString()};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments)).isZero();

    assertThat(jcstress(planted + File.pathSeparator + CLASS_PATH).output)
        .containsPattern("InvitedHelper.*forbidden state: 1, 1")
        .containsPattern("SecondThread.*forbidden state: 1, 1");
  }

  private Run jcstress(String classPath) throws IOException, InterruptedException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    List<String> command =
        new ArrayList<>(List.of(java, "-cp", classPath, "org.openjdk.jcstress.Main"));
    command.addAll(List.of(OPTIONS.split(" ")));
    Path log = directory.resolve("jcstress.log");
    int exitCode =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start()
            .waitFor();
    return new Run(exitCode, Files.readString(log));
  }
}
