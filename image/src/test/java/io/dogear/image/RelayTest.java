package io.dogear.image;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.image.ImageRun.Saved;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Stacks with proxies, reflection and method handles between the program's frames. */
@ExtendWith(InOwnJvm.class)
class RelayTest {
  @TempDir Path directory;

  @Test
  void resultsAndExceptionsPassAsInAnUnbrokenRun() throws Exception {
    String classes = Programs.compile(directory, 25, Programs.kept("Relays")).toString();
    ImageRun run = ImageRun.fresh(classes, "p.Relays", _ -> true);
    List<String> expected =
        List.of(
            "7",
            "IOException",
            "UndeclaredThrowableException < InvocationTargetException < IOException",
            "ClassCastException",
            "NullPointerException",
            "InvocationTargetException < UndeclaredThrowableException < IOException",
            "null",
            "8",
            "9",
            "10",
            "null",
            "text!",
            "IOException",
            "made");

    assertThat(run.declines).isEmpty();
    assertThat(run.log).isEqualTo(expected);
    assertThat(run.images).hasSameSizeAs(expected);
    for (Saved image : run.images) {
      List<String> rest = expected.subList(image.logged(), expected.size());
      // The resumed stack is saved again before any of its frames has returned.
      ImageRun resumed = ImageRun.resumed(classes, "p.Relays", image, call -> call == 0);
      assertThat(resumed.log).isEqualTo(rest);
      assertThat(ImageRun.resumed(classes, "p.Relays", resumed.images.getFirst(), _ -> false).log)
          .isEqualTo(rest);
    }
  }
}
