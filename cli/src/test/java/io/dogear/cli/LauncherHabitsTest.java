package io.dogear.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.cli.launch.CommandWords;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine.Model.CommandSpec;

class LauncherHabitsTest {
  private static final CommandSpec RUN =
      Dogear.commandLine("run").getSubcommands().get("run").getCommandSpec();

  private static CommandWords read(String text) {
    return CommandWords.read(RUN, List.of(text.split(" ", -1)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -np 4 java -Xmx2g -Da=b -cp lib Main -Dc -np 2 | -np 4 -J-Xmx2g -J-Da=b -cp lib Main -Dc -np 2
          --np=4 --oversubscribe -ea java -jar a.jar -x java | -n 4 -J-ea -jar a.jar -x java
          -n4 -dev MULTICORE Main java | -n 4 --launcher local Main java
          -genv A b=c -l -J-Dx Main | -x A=b=c --tag-output -J-Dx Main
          --add-opens m/p=ALL-UNNAMED Main | -J--add-opens=m/p=ALL-UNNAMED Main
          --dir java --output -Dx -J -Dy Main | --dir java --output -Dx -J -Dy Main
          --frsh --every=1m -- -Dx | --frsh --every=1m -- -Dx
          """)
  void habitsBeforeTheProgramAreTranslatedOnceAndForAll(String typed, String expected) {
    assertThat(String.join(" ", read(typed).toList())).isEqualTo(expected);
    assertThat(read(expected)).isEqualTo(read(typed));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --hostfile hosts Main | --launcher
          -mca btl self Main | --launcher
          -dev niodev Main | --launcher
          -wdir work Main | use cd
          /no/such/bin/java Main | DOGEAR_JAVA_HOME
          -genv A | needs a value
          """)
  void aHabitWithNoTranslationGetsAHint(String typed, String hint) {
    assertThatThrownBy(() -> read(typed)).hasMessageContaining(hint);
  }

  @Test
  void anOverrideReplacesItsNamesakeUnlessTheOptionCanBeRepeated() {
    CommandWords merged =
        read("-np 2 --every=1m -Xmx1g --keep 2 Main a")
            .overriddenBy(RUN, read("--every 2m -n 3 -Xmx2g").options());

    assertThat(String.join(" ", merged.toList()))
        .isEqualTo("-J-Xmx1g --keep 2 --every 2m -n 3 -J-Xmx2g Main a");
  }
}
