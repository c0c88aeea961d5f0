package io.dogear.image.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.image.TestHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JvmOptionsTest {
  @TempDir Path directory;

  /** Prints the options that the real launcher has made of its command. */
  static final class Printer {
    public static void main(String[] arguments) throws IOException {
      System.out.write(JvmOptions.ofThisJvm(List.of(arguments)).toArgumentFile());
      System.out.flush();
    }
  }

  @Test
  void optionsAreReadAsTheLauncherReadsThem() throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("options"),
            """
            # -Dcommented=1
            -Dfile=1 "-Dquoted=a \\"b\\"\\tc" -Dpart='x y'z
            "-Dlong=one\\
               two" -enableassertions:p... -Dboth=file
            """);
    Map<String, String> environment =
        Map.of(
            "JAVA_TOOL_OPTIONS", "-Dtool='a b' -Dboth=tool -Dslash=a\\n -esa",
            "JDK_JAVA_OPTIONS", "-Dlauncher -Dlast=launcher",
            "_JAVA_OPTIONS", "-Dlast=underscore");
    List<String> given = List.of("@" + file, "-Dlast=line", "-Dsum=1=2", "-da:p.Slow", "-Xss2m");
    List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
    command.addAll(TestHost.INSTANCE.jvmFlags());
    command.addAll(given);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Printer.class.getName()));
    command.addAll(TestHost.INSTANCE.jvmFlags());
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().putAll(environment);
    Path printed = directory.resolve("printed");
    assertThat(builder.redirectOutput(printed.toFile()).start().onExit().join().exitValue())
        .isZero();

    JvmOptions parsed = JvmOptions.of(given, environment);

    assertThat(parsed).isEqualTo(JvmOptions.of(List.of("@" + printed), Map.of()));
    assertThat(parsed.properties())
        .containsEntry("quoted", "a \"b\"\tc")
        .containsEntry("last", "underscore")
        .hasSize(10);
    assertThat(parsed.assertions()).containsExactly("-esa", "-ea:p...", "-da:p.Slow");
  }

  @Test
  void aMissingArgumentFileIsNamed() {
    assertThatThrownBy(() -> JvmOptions.of(List.of("@" + directory + "/typo"), Map.of()))
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageContaining("typo");
  }
}
