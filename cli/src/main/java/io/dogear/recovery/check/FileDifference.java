package io.dogear.recovery.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Scanner;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Compares two files byte for byte, but for lines that are left out, and shows where they part. */
final class FileDifference {
  private static final int SHOWN_LINES = 6;
  private static final int SHOWN_CHARS = 200;

  private FileDifference() {}

  /** A file's lines that are not left out. Latin-1 and the line ends keep all bytes apart. */
  private static final class Lines implements AutoCloseable {
    private static final Pattern LINE = Pattern.compile("[^\n]{1,65536}\n?|\n");

    private final Scanner file;
    private final List<Pattern> ignored;
    private boolean atStart = true;

    /** Of the line last read, among all of the file's. */
    long number;

    Lines(Path path, List<Pattern> ignored) throws IOException {
      this.file = new Scanner(path, ISO_8859_1);
      this.ignored = ignored;
    }

    @Nullable String next() throws IOException {
      for (String line; (line = file.findWithinHorizon(LINE, 0)) != null; ) {
        number += atStart ? 1 : 0;
        atStart = line.endsWith("\n");
        String text = text(line);
        if (ignored.stream().noneMatch(each -> each.matcher(text).find())) {
          return line;
        }
      }
      // A scanner takes a failure for the end, and two files cut short might agree.
      IOException failure = file.ioException();
      if (failure != null) {
        throw failure;
      }
      return null;
    }

    /** This line, if it is one, and the next few. */
    List<String> from(@Nullable String first) throws IOException {
      List<String> lines = new ArrayList<>();
      for (String line = first; line != null && lines.size() < SHOWN_LINES; line = next()) {
        lines.add(line);
      }
      return lines;
    }

    @Override
    public void close() {
      file.close();
    }
  }

  /** The first difference in the manner of diff, or null if there is none. */
  static @Nullable String between(Path expected, Path actual, List<Pattern> ignored)
      throws IOException {
    if (!Files.exists(expected) || !Files.exists(actual)) {
      return Files.exists(expected) == Files.exists(actual) ? null : "only one run wrote it";
    }
    long offset = Files.mismatch(expected, actual);
    if (offset < 0) {
      return null;
    }
    try (Lines left = new Lines(expected, ignored);
        Lines right = new Lines(actual, ignored)) {
      String diff = diff(left, right);
      return diff != null && diff.contains("\0")
          ? "the first byte that differs is " + offset
          : diff;
    }
  }

  /** The number of lines that a comparison looks at. */
  static long count(Path file, List<Pattern> ignored) throws IOException {
    long count = 0;
    try (Lines lines = new Lines(file, ignored)) {
      for (long last = 0; lines.next() != null; last = lines.number) {
        count += lines.number > last ? 1 : 0;
      }
    }
    return count;
  }

  private static @Nullable String diff(Lines left, Lines right) throws IOException {
    for (String before = null; ; ) {
      String removed = left.next();
      String added = right.next();
      if (removed == null && added == null) {
        return null;
      } else if (removed == null || !removed.equals(added)) {
        long number = removed == null ? right.number : left.number;
        StringJoiner diff = new StringJoiner("\n").add("@@ line " + number + " @@");
        if (before != null) {
          diff.add(" " + shown(before, 0));
        }
        hunk(left.from(removed), right.from(added), firstShown(removed, added), diff);
        return diff.toString();
      }
      before = removed;
    }
  }

  /** The column from which two long lines must be shown for their difference to be seen. */
  private static int firstShown(@Nullable String removed, @Nullable String added) {
    int column =
        removed == null || added == null
            ? 0
            : Arrays.mismatch(text(removed).toCharArray(), text(added).toCharArray());
    return column < SHOWN_CHARS ? 0 : column - SHOWN_CHARS / 2;
  }

  /** Shows both sides up to the first line that they have in common again. */
  private static void hunk(
      List<String> removed, List<String> added, int column, StringJoiner diff) {
    String common = removed.stream().filter(added::contains).findFirst().orElse(null);
    removed.stream()
        .takeWhile(line -> !line.equals(common))
        .forEach(line -> diff.add("-" + shown(line, column)));
    added.stream()
        .takeWhile(line -> !line.equals(common))
        .forEach(line -> diff.add("+" + shown(line, column)));
    if (common != null) {
      diff.add(" " + shown(common, 0));
    }
  }

  private static String text(String line) {
    return new String(line.getBytes(ISO_8859_1), UTF_8);
  }

  private static String shown(String line, int column) {
    String text = text(line);
    if (column > 0 && column < text.length()) {
      text = "..." + text.substring(column);
    }
    if (text.length() > SHOWN_CHARS) {
      return text.substring(0, SHOWN_CHARS) + "...";
    }
    return text.endsWith("\n") ? text.substring(0, text.length() - 1) : text + " (no newline)";
  }
}
