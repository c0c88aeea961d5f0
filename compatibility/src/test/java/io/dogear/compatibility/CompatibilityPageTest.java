package io.dogear.compatibility;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/**
 * Holds the table in docs/compatibility.md equal to the cases. {@code -Drewrite=true} updates it.
 */
class CompatibilityPageTest {
  private static final Path PAGE = LibraryCase.ROOT.resolve("docs/compatibility.md");
  private static final String HEAD =
      "| Library | Version | In use across the kills | Result |\n|---|---|---|---|\n";
  private static final Pattern TABLE = Pattern.compile(Pattern.quote(HEAD) + "((\\|.*\n)*)");

  @Test
  void thePageHasOneRowForEachCase() throws Exception {
    String rows = LibraryCase.all().stream().map(CompatibilityPageTest::row).collect(joining());
    if (Boolean.getBoolean("rewrite")) {
      Matcher old = TABLE.matcher(Files.readString(PAGE));
      Files.writeString(PAGE, old.replaceFirst(Matcher.quoteReplacement(HEAD + rows)));
    }
    Matcher table = TABLE.matcher(Files.readString(PAGE));
    assertThat(table.find()).isTrue();
    assertThat(table.group(1)).as("update the page with -Drewrite=true").isEqualTo(rows);
  }

  private static String row(LibraryCase tried) {
    Library library = tried.library();
    String result = tried.resumes() ? "Resumes" : "Declines: " + library.declines();
    return "| %s | %s | %s | %s |\n"
        .formatted(library.name(), tried.version(), library.use(), result);
  }
}
