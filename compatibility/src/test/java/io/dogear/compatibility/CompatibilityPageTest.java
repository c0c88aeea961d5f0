package io.dogear.compatibility;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/**
 * Holds the tables in docs/compatibility.md equal to the cases. {@code -Drewrite=true} updates
 * them.
 */
class CompatibilityPageTest {
  private static final Path PAGE = LibraryCase.ROOT.resolve("docs/compatibility.md");

  @Test
  void thePageHasOneRowForEachLibrary() throws Exception {
    assertTable(
        "| Library | Version | In use across the kills | Result |\n|---|---|---|---|\n",
        cases(false).stream().map(each -> row(each, each.version() + " | ")).collect(joining()));
  }

  @Test
  void thePageHasOneRowForEachShape() throws Exception {
    assertTable(
        "| Shape | The test's program | Result |\n|---|---|---|\n",
        cases(true).stream().map(each -> row(each, "")).collect(joining()));
  }

  /** {@link LibraryMatrixTest} shows that each case has the result that it claims. */
  @Test
  void atLeast95PercentOfAtLeast40LibrariesResume() throws Exception {
    List<LibraryCase> libraries = cases(false);
    assertThat(libraries).hasSizeGreaterThanOrEqualTo(40);
    assertThat(100 * libraries.stream().filter(LibraryCase::resumes).count())
        .isGreaterThanOrEqualTo(95L * libraries.size());
  }

  private static List<LibraryCase> cases(boolean shapes) throws Exception {
    return LibraryCase.all().stream().filter(each -> each.library().shape() == shapes).toList();
  }

  private static void assertTable(String head, String rows) throws IOException {
    Pattern pattern = Pattern.compile(Pattern.quote(head) + "((\\|.*\n)*)");
    if (Boolean.getBoolean("rewrite")) {
      Matcher old = pattern.matcher(Files.readString(PAGE));
      Files.writeString(PAGE, old.replaceFirst(Matcher.quoteReplacement(head + rows)));
    }
    Matcher table = pattern.matcher(Files.readString(PAGE));
    assertThat(table.find()).isTrue();
    assertThat(table.group(1)).as("update the page with -Drewrite=true").isEqualTo(rows);
  }

  private static String row(LibraryCase tried, String version) {
    Library library = tried.library();
    String result = tried.resumes() ? "Resumes" : "Declines: " + library.declines();
    return "| %s | %s%s | %s |\n".formatted(library.name(), version, library.use(), result);
  }
}
