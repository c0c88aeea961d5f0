package io.dogear.ckpt.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class JvmFlagsTest {
  private static final Pattern OWN_METHOD =
      Pattern.compile("-XX:CompileCommand=\\w+,((?:mpi|io\\.dogear)\\.[\\w.]+)\\*?::([\\w*]+).*");

  /** The JVM silently ignores a command for a method that has been renamed. */
  @Test
  void eachCommandToTheCompilerNamesAMethodThatExists() throws ClassNotFoundException {
    List<Matcher> commands =
        JvmFlags.required().stream().map(OWN_METHOD::matcher).filter(Matcher::matches).toList();
    assertThat(commands).isNotEmpty();
    for (Matcher command : commands) {
      Class<?> owner = Class.forName(command.group(1), false, getClass().getClassLoader());
      assertThat(owner.getDeclaredMethods())
          .as(command.group())
          .extracting(Method::getName)
          .anyMatch(name -> name.matches(command.group(2).replace("*", ".*")));
    }
  }
}
