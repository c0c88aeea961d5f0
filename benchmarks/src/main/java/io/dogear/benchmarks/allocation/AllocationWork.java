package io.dogear.benchmarks.allocation;

import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Ways to make garbage. Each runs beside a tree of 384 MiB that stays alive. */
public enum AllocationWork {
  /** Trees that die young. */
  SMALL_TREES,
  /** Trees of 192 MiB, which outlive collections of a small young generation. */
  LARGE_TREES,
  /** Entries of a table of 64 MiB, replaced at random. */
  TABLE_CHURN,
  /** A new array of 8 MiB in each step, as in a solver that keeps no work space. */
  WORK_ARRAYS;

  private static final int LIVE_DEPTH = 23;
  private static final int WARM_UPS = 2;

  /** A single pass may hold one collection or two, which would decide its time. */
  private static final long TIMED_NANOS = 1_000_000_000;

  private record Node(@Nullable Node left, @Nullable Node right) {
    static Node tree(int depth) {
      return depth == 0 ? new Node(null, null) : new Node(tree(depth - 1), tree(depth - 1));
    }

    long size() {
      return 1 + (left == null ? 0 : left.size()) + (right == null ? 0 : right.size());
    }
  }

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /**
   * Prints the mean seconds of a pass of the named work, after others in which the heap has grown.
   */
  public static void main(String[] args) {
    Node live = Node.tree(LIVE_DEPTH);
    LongSupplier pass = valueOf(args[0]).pass();
    long expected = pass.getAsLong();
    for (int i = 0; i < WARM_UPS; i++) {
      repeat(pass, expected);
    }
    long start = System.nanoTime();
    int passes = 0;
    for (; System.nanoTime() - start < TIMED_NANOS; passes++) {
      repeat(pass, expected);
    }
    System.out.println((System.nanoTime() - start) / 1e9 / passes);
    if (live.size() != (2L << LIVE_DEPTH) - 1) {
      throw new IllegalStateException("the live tree has changed");
    }
  }

  private static void repeat(LongSupplier pass, long expected) {
    if (pass.getAsLong() != expected) {
      throw new IllegalStateException("two passes gave different results");
    }
  }

  private LongSupplier pass() {
    return switch (this) {
      case SMALL_TREES -> () -> trees(14, 4096);
      case LARGE_TREES -> () -> trees(22, 16);
      case TABLE_CHURN -> {
        long[][] table = new long[200_000][];
        yield () -> churn(table);
      }
      case WORK_ARRAYS -> AllocationWork::workArrays;
    };
  }

  private static long trees(int depth, int count) {
    long nodes = 0;
    for (int i = 0; i < count; i++) {
      nodes += Node.tree(depth).size();
    }
    return nodes;
  }

  private static long churn(long[][] table) {
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 0; i < 8_000_000; i++) {
      table[random.nextInt(table.length)] = new long[40];
    }
    return random.nextLong();
  }

  private static long workArrays() {
    double[] values = new double[1 << 20];
    for (int step = 0; step < 400; step++) {
      double[] next = new double[values.length];
      for (int i = 0; i < next.length; i++) {
        next[i] = values[i] + 1;
      }
      values = next;
    }
    return (long) values[0];
  }
}
