package io.dogear.recovery.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileDifferenceTest {
  @TempDir Path home;

  @Test
  void ignoredLinesMayDifferOrBeAbsent() throws IOException {
    assertThat(between("a\ntook 1\nb\n", "took 2\na\nb\ntook 3")).isNull();
  }

  @Test
  void aDoubledLineIsShownBetweenItsNeighbours() throws IOException {
    assertThat(between("a\nb\nc\n", "a\nb\nb\nc\n")).isEqualTo("@@ line 3 @@\n b\n+b\n c");
  }

  @Test
  void ignoredLinesCountInTheLineNumber() throws IOException {
    assertThat(between("took 1\na\ntook 2\nb\n", "a\nc\n")).isEqualTo("@@ line 4 @@\n a\n-b\n+c");
  }

  @Test
  void longLinesAreShownWhereTheyDiffer() throws IOException {
    String row = "0.5, ".repeat(1000);
    assertThat(between(row + "1.0\n", row + "2.0\n")).contains("0.5, 1.0\n+...").endsWith("2.0");
  }

  @Test
  void everyByteCounts() throws IOException {
    assertThat(between("a\n", "a")).contains("+a (no newline)");
    assertThat(between("a\n", "a\r\n")).isNotNull();
    assertThat(between("a\n", "a\n\n")).isNotNull();
    assertThat(between("\u00fe", "\u00ff")).isNotNull();
    assertThat(between("\0\1", "\0\2")).isEqualTo("the first byte that differs is 1");
    assertThat(between("x".repeat(200_000) + "a", "x".repeat(200_000) + "b")).isNotNull();
  }

  private String between(String expected, String actual) throws IOException {
    return FileDifference.between(
        Files.writeString(home.resolve("expected"), expected, ISO_8859_1),
        Files.writeString(home.resolve("actual"), actual, ISO_8859_1),
        List.of(Pattern.compile("^took \\d$")));
  }
}
