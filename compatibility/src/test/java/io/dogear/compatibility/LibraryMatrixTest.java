package io.dogear.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Verdict;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each case unbroken and then through its kills, and compares the results. {@code
 * -Dlibraries=REGEX} keeps to the cases in whose class names the expression is found.
 */
class LibraryMatrixTest {
  static List<LibraryCase> chosen() throws Exception {
    Pattern wanted = Pattern.compile(System.getProperty("libraries", ""), Pattern.CASE_INSENSITIVE);
    return LibraryCase.all().stream()
        .filter(each -> wanted.matcher(each.type().getSimpleName()).find())
        .toList();
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("chosen")
  void aKilledJobEndsAsTheUnbrokenOneDoes(LibraryCase tried, @TempDir Path home) throws Exception {
    Library library = tried.library();
    try (Job job = tried.job(home.toRealPath())) {
      Verdict verdict = job.check().at(library.at()).comparing(library.files()).run();
      if (tried.resumes()) {
        assertThat(verdict.kind()).as(verdict.report()).isEqualTo(Verdict.Kind.SURVIVES);
        assertThat(verdict.report()).contains(library.at().length + " restore");
        assertThat(verdict.report()).doesNotContainIgnoringCase("declined");
      } else {
        assertThat(verdict.kind()).as(verdict.report()).isEqualTo(Verdict.Kind.UNTESTED);
        assertThat(verdict.report()).contains(library.declines());
      }
    }
  }
}
