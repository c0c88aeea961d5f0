package io.dogear.image.change.method;

import java.util.*;

/**
 * The best ways to pair the statements of two versions of a method in order, as {@code diff} pairs
 * lines. It keeps the scores of all prefixes and suffixes, so it can tell a pair that every best
 * alignment has from a pair that only some have.
 */
final class StatementAlignment {
  private static final int EQUAL = 3;
  private static final int SIMILAR = 1;
  private static final long MAX_CELLS = 1 << 24;

  /** A statement. Two are similar if only their outlines are equal. */
  record Statement(Object exact, Object outline) {}

  /** The numbers of an old and a new statement. */
  record Pair(int old, int now) {}

  private final Version old;
  private final Version now;

  /** Row i and column j score the statements before i and j, or else those from i and j on. */
  private final char[][] before;

  private final char[][] from;

  /** A version's statements as numbers, which are equal where the statements are. */
  private static final class Version {
    final int[] exact;
    final int[] outline;
    final Map<Integer, Integer> counts = new HashMap<>();

    Version(List<Statement> statements, Map<Object, Integer> numbers) {
      exact = new int[statements.size()];
      outline = new int[statements.size()];
      for (int i = 0; i < exact.length; i++) {
        exact[i] = numbers.computeIfAbsent(statements.get(i).exact(), _ -> numbers.size());
        outline[i] = numbers.computeIfAbsent(statements.get(i).outline(), _ -> numbers.size());
        counts.merge(exact[i], 1, Integer::sum);
      }
    }

    /** A statement that the other version has unchanged has not been edited into another. */
    void forgetOutlinesIn(Version other, int mark) {
      for (int i = 0; i < exact.length; i++) {
        if (other.counts.getOrDefault(exact[i], 0) >= counts.getOrDefault(exact[i], 0)) {
          outline[i] = mark;
        }
      }
    }
  }

  StatementAlignment(List<Statement> oldStatements, List<Statement> newStatements) {
    int rows = oldStatements.size();
    int columns = newStatements.size();
    if ((long) rows * columns > MAX_CELLS) {
      throw new NoCounterpartException("it has too many statements to compare");
    }
    Map<Object, Integer> numbers = new HashMap<>();
    old = new Version(oldStatements, numbers);
    now = new Version(newStatements, numbers);
    old.forgetOutlinesIn(now, -1);
    now.forgetOutlinesIn(old, -2);
    before = new char[rows + 1][columns + 1];
    from = new char[rows + 1][columns + 1];
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < columns; j++) {
        before[i + 1][j + 1] =
            best(before[i][j] + weight(i, j), before[i][j + 1], before[i + 1][j]);
        int r = rows - 1 - i;
        int c = columns - 1 - j;
        from[r][c] = best(from[r + 1][c + 1] + weight(r, c), from[r][c + 1], from[r + 1][c]);
      }
    }
  }

  private static char best(int paired, int withoutOne, int withoutOther) {
    return (char) Math.max(paired, Math.max(withoutOne, withoutOther));
  }

  private int weight(int i, int j) {
    return old.exact[i] == now.exact[j] ? EQUAL : old.outline[i] == now.outline[j] ? SIMILAR : 0;
  }

  /** Whether some best alignment can have these two statements stand for each other. */
  boolean allows(int i, int j) {
    return before[i][j] + weight(i, j) + from[i + 1][j + 1] == from[0][0];
  }

  /** Whether two statements are equal, and neither version has another like them. */
  boolean areUnique(int i, int j) {
    return old.exact[i] == now.exact[j]
        && old.counts.getOrDefault(old.exact[i], 0) == 1
        && now.counts.getOrDefault(now.exact[j], 0) == 1;
  }

  /** The pairs that every best alignment has, and the unique pairs even if they have moved. */
  List<Pair> certainPairs() {
    List<Pair> pairs = new ArrayList<>();
    for (int i = 0; i < old.exact.length; i++) {
      List<Pair> best = new ArrayList<>();
      boolean mayBeUnpaired = false;
      for (int j = 0; j <= now.exact.length; j++) {
        mayBeUnpaired |= before[i][j] + from[i + 1][j] == from[0][0];
        if (j < now.exact.length && areUnique(i, j)) {
          best = List.of(new Pair(i, j));
          mayBeUnpaired = false;
          break;
        } else if (j < now.exact.length && weight(i, j) > 0 && allows(i, j)) {
          best.add(new Pair(i, j));
        }
      }
      if (best.size() == 1 && !mayBeUnpaired) {
        pairs.addAll(best);
      }
    }
    return pairs;
  }
}
