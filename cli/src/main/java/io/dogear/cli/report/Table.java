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

  Table(String... headings) {

    row((Object[]) headings);
  }

  /** Adds a row with a cell for each heading. Null is shown as a dash. */
  Table row(@Nullable Object... cells) {
    rows.add(
        new ArrayList<>(
            Arrays.stream(cells).map(c -> c == null ? "-" : plain(c.toString())).toList()));
    return this;
  }

  /** Adds a column with a cell for each row so far. */
  void insertBeforeLast(String heading, List<String> cells) {
    for (int i = 0; i < rows.size(); i++) {
      rows.get(i).add(rows.get(i).size() - 1, i == 0 ? heading : plain(cells.get(i - 1)));
    }
  }

  void print(PrintWriter out) {
    int[] widths = new int[rows.getFirst().size()];
    Arrays.setAll(widths, i -> rows.stream().mapToInt(row -> row.get(i).length()).max().orElse(0));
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
