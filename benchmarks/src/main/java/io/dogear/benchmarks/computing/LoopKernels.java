package io.dogear.benchmarks.computing;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;

/** Kernels that spend their time in tight loops, where a poll precedes each backward jump. */
final class LoopKernels {
  /** Fits the first-level cache, so that the speed of memory hides nothing. */
  private static final int VECTOR = 1024;

  private static final int PLACES = 64;

  private LoopKernels() {}

  /** A loop over doubles that C2 vectorises. */
  static DoubleSupplier axpy() {
    // Where an array lies in a cache line changes the speed by a fifth, so many places are mixed.
    double[][] xs = new double[PLACES][];
    double[][] ys = new double[PLACES][];
    for (int place = 0; place < PLACES; place++) {
      xs[place] = new SplittableRandom(1).doubles(VECTOR + place).toArray();
      ys[place] = new double[VECTOR + place];
    }
    return () -> {
      double sum = 0;
      for (int place = 0; place < PLACES; place++) {
        Arrays.fill(ys[place], 0);
        for (int repeat = 0; repeat < 10_000 / PLACES; repeat++) {
          axpy(0.5, xs[place], ys[place]);
        }
        sum += ys[place][VECTOR / 2];
      }
      return sum;
    };
  }

  private static void axpy(double a, double[] x, double[] y) {
    for (int i = 0; i < x.length; i++) {
      y[i] += a * x[i];
    }
  }

  /** A reduction over ints that C2 vectorises. */
  static DoubleSupplier intSum() {
    int[] values = new SplittableRandom(1).ints(4 * VECTOR).toArray();
    return () -> {
      long total = 0;
      for (int repeat = 0; repeat < 5_000; repeat++) {
        total += maskedSum(values, repeat);
      }
      return (double) total;
    };
  }

  private static int maskedSum(int[] values, int mask) {
    int sum = 0;
    for (int value : values) {
      sum += (value ^ mask) * value;
    }
    return sum;
  }

  /** Jacobi sweeps with five points. */
  static DoubleSupplier stencil() {
    double[][] a = matrix(192, 1);
    double[][] b = matrix(192, 2);
    return () -> {
      for (int repeat = 0; repeat < 25; repeat++) {
        sweep(a, b);
        sweep(b, a);
      }
      return a[1][1];
    };
  }

  private static void sweep(double[][] from, double[][] to) {
    for (int i = 1; i < from.length - 1; i++) {
      for (int j = 1; j < from.length - 1; j++) {
        to[i][j] = 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
      }
    }
  }

  /** Three nested loops. */
  static DoubleSupplier matrixProduct() {
    int size = 160;
    double[][] a = matrix(size, 1);
    double[][] b = matrix(size, 2);
    double[][] c = new double[size][size];
    return () -> {
      for (int i = 0; i < size; i++) {
        double[] row = c[i];
        Arrays.fill(row, 0);
        for (int k = 0; k < size; k++) {
          double factor = a[i][k];
          double[] other = b[k];
          for (int j = 0; j < size; j++) {
            row[j] += factor * other[j];
          }
        }
      }
      return c[1][1];
    };
  }

  /** A loop with a long counter, which throws darts at a circle. */
  static DoubleSupplier monteCarlo() {
    return () -> {
      SplittableRandom random = new SplittableRandom(1);
      int hits = 0;
      for (long dart = 0; dart < 500_000; dart++) {
        double x = random.nextDouble();
        double y = random.nextDouble();
        hits += x * x + y * y <= 1 ? 1 : 0;
      }
      return hits;
    };
  }

  /** A square of seeded numbers between 0 and 1. */
  static double[][] matrix(int size, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    double[][] rows = new double[size][];
    Arrays.setAll(rows, _ -> random.doubles(size).toArray());
    return rows;
  }
}
