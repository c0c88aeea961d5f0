package io.dogear.cli.report;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Rows of text in aligned columns. */
final class Table {
  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}+");

  private final List<List<String>> rows = new ArrayList<>();
  private final int[] widths;

  Table(String... headings) {
    widths = new int[headings.length];
    row((Object[]) headings);
  }

  /** Adds a row with a cell for each heading. Null is shown as a dash. */
  Table row(@Nullable Object... cells) {
    List<String> row =
        Arrays.stream(cells).map(c -> c == null ? "-" : plain(c.toString())).toList();
    for (int i = 0; i < widths.length; i++) {
      widths[i] = Math.max(widths[i], row.get(i).length());
    }
    rows.add(row);
    return this;
  }

  void print(PrintWriter out) {
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        line.append(row.get(i)).repeat(' ', widths[i] - row.get(i).length() + 2);
      }
      out.println(line.toString().stripTrailing());
    }
  }

  /** Text on one line, with nothing in it that a terminal would obey. */
  static String plain(String text) {
    return CONTROL.matcher(text).replaceAll(" ");
  }
}
