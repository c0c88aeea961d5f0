package io.dogear.image;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.image.ImageRun.Saved;
import io.dogear.image.change.Change;
import io.dogear.image.change.ChangeReport;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.*;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Saves each program of {@code edits.txt} at its first stop, edits it, and resumes it. */
@Tag("slow")
@ExtendWith(InOwnJvm.class)
class ChangedCodeTest {
  private static final String CHOICE = "(?s)«(.*?)¦(.*?)»";

  @TempDir Path directory;

  private record Case(String name, String title, List<String> expectations, String source) {
    String version(int number) {
      return "public class %s {\n%s\n}"
          .formatted(name, source.replaceAll(CHOICE, "$" + number))
          .replace("Main", name)
          .replace("main() {", "main(String[] args) throws Throwable { arm();");
    }
  }

  @Test
  void eachEditResumesAsExpectedOrIsRefusedForItsReason() throws Exception {
    List<Case> cases = cases();
    List<String> failures = new ArrayList<>();
    for (String debug : List.of(Rebuilds.WITHOUT_NAMES, Rebuilds.WITH_NAMES)) {
      String old = build(cases, debug, 1);
      String edited = build(cases, debug, 2);
      for (Case each : cases) {
        try {
          check(each, debug, old, edited);
        } catch (Exception | AssertionError e) {
          failures.add(each.title() + " with " + debug + ": " + e);
        }
      }
    }
    assertThat(String.join("\n", failures)).isEmpty();
  }

  private static void check(Case edit, String debug, String old, String edited) throws Exception {
    String main = "p." + edit.name();
    Saved image = ImageRun.fresh(old, main, call -> call == 0).images.getFirst();
    BuildComparison.Outcome outcome = Rebuilds.compare(edited, main, image);
    String report =
        ChangeReport.lines(outcome.changes()).replace(main, "Main").replace(edit.name(), "Main");
    boolean acceptable = outcome.changes().stream().allMatch(Change::isAcceptable);
    String other = debug.equals(Rebuilds.WITH_NAMES) ? "unnamed " : "named ";
    for (String expectation : edit.expectations()) {
      if (expectation.startsWith(other)) {
        continue;
      }
      String[] parts = expectation.replaceFirst("^(un)?named ", "").split(": ?", 2);
      switch (parts[0]) {
        case "unchanged" -> assertThat(report).isEmpty();
        case "says" -> assertThat(report).contains(parts[1]);
        case "refused" -> assertThat(report).containsPattern("! .*\\Q" + parts[1] + "\\E");
        case "logs" -> {
          assertThat(acceptable).as(report).isTrue();
          ImageRun run =
              ImageRun.migrated(edited, main, image, outcome.migration(), call -> call == 0);
          assertThat(String.join(" ", run.log)).isEqualTo(parts[1]);
          // The next checkpoint belongs to the new build alone.
          Saved next = run.images.getFirst();
          assertThat(Rebuilds.compare(edited, main, next).migration().isEmpty()).isTrue();
          assertThat(ImageRun.resumed(edited, main, next, _ -> false).log).isEqualTo(run.log);
        }
        default -> throw new IllegalArgumentException(expectation);
      }
    }
  }

  private String build(List<Case> cases, String debug, int version) throws Exception {
    Map<String, String> sources = new LinkedHashMap<>();
    cases.forEach(each -> sources.put(each.name(), each.version(version)));
    return Rebuilds.compile(directory, debug, sources);
  }

  private static List<Case> cases() throws Exception {
    String text;
    try (InputStream in = ChangedCodeTest.class.getResourceAsStream("edits.txt")) {
      text = new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
    List<Case> cases = new ArrayList<>();
    for (String block : text.substring(text.indexOf("\n== ") + 4).split("\n== ", -1)) {
      List<String> lines = block.lines().toList();
      List<String> expectations =
          lines.stream()
              .filter(line -> line.startsWith("> "))
              .map(line -> line.substring(2))
              .toList();
      assertThat(expectations).as(lines.getFirst()).isNotEmpty();
      String source = String.join("\n", lines.subList(1 + expectations.size(), lines.size()));
      cases.add(new Case("Edit" + cases.size() + "x", lines.getFirst(), expectations, source));
    }
    return cases;
  }
}
