package io.dogear.benchmarks.computing;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;

/** Kernels that depend on inlining, which the poll at a method's entry could upset. */
final class CallKernels {
  private record Vector(double x, double y, double z) {
    Vector plus(Vector other) {
      return new Vector(x + other.x, y + other.y, z + other.z);
    }

    Vector times(double factor) {
      return new Vector(factor * x, factor * y, factor * z);
    }

    Vector cross(Vector other) {
      return new Vector(
          y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x);
    }

    double dot(Vector other) {
      return x * other.x + y * other.y + z * other.z;
    }
  }

  private CallKernels() {}

  /** Over a million calls of one small method. */
  static DoubleSupplier recursion() {
    return () -> fibonacci(29);
  }

  private static int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
  }

  /** Ten small methods that call each other, all of which C2 inlines into the loop. */
  static DoubleSupplier callChain() {
    return () -> {
      long sum = 0;
      for (int i = 0; i < 500_000; i++) {
        sum += link1(i);
      }
      return (double) sum;
    };
  }

  private static long link1(long x) {
    return link2(x * 5);
  }

  private static long link2(long x) {
    return link3(x + 2);
  }

  private static long link3(long x) {
    return link4(x ^ (x >>> 23));
  }

  private static long link4(long x) {
    return link5(x * 11);
  }

  private static long link5(long x) {
    return link6(x + 5);
  }

  private static long link6(long x) {
    return link7(x ^ (x >>> 26));
  }

  private static long link7(long x) {
    return link8(x * 17);
  }

  private static long link8(long x) {
    return link9(x + 8);
  }

  private static long link9(long x) {
    return link10(x ^ (x >>> 29));
  }

  private static long link10(long x) {
    return Long.rotateLeft(x, 17);
  }

  /** Vector algebra on records that C2 never allocates. */
  static DoubleSupplier records() {
    return () -> {
      Vector axis = new Vector(0.3, 0.5, 0.7);
      double sum = 0;
      for (int i = 0; i < 500_000; i++) {
        Vector point = new Vector(i, 1, -i).times(1e-6);
        sum += point.cross(axis).plus(point).dot(axis);
      }
      return sum;
    };
  }

  /** A loop of the JDK's that calls the program's lambdas. */
  static DoubleSupplier stream() {
    List<Vector> points = points(2_000);
    return () -> {
      double sum = 0;
      for (int repeat = 0; repeat < 100; repeat++) {
        sum +=
            points.stream()
                .filter(point -> point.x() > 0.1)
                .map(point -> point.times(2))
                .mapToDouble(point -> point.dot(point))
                .sum();
      }
      return sum;
    };
  }

  /** The JDK's sort with the program's comparator. */
  static DoubleSupplier sort() {
    Vector[] points = points(20_000).toArray(Vector[]::new);
    Comparator<Vector> byLength = (a, b) -> Double.compare(a.dot(a), b.dot(b));
    return () -> {
      Vector[] sorted = points.clone();
      Arrays.sort(sorted, byLength);
      return sorted[sorted.length / 2].x();
    };
  }

  private static List<Vector> points(int count) {
    SplittableRandom random = new SplittableRandom(1);
    Vector[] points = new Vector[count];
    Arrays.setAll(
        points, _ -> new Vector(random.nextDouble(), random.nextDouble(), random.nextDouble()));
    return List.of(points);
  }

  /** Loops over {@code Set.of} and {@code Map.of}, whose iterators are free only if inlined. */
  static DoubleSupplier immutableSets() {
    Set<Integer> set = Set.of(1, 2, 3, 5, 8, 13, 21, 34);
    Map<Integer, Integer> map = Map.of(1, 2, 3, 5, 8, 13, 21, 34);
    return () -> {
      long sum = 0;
      for (int i = 0; i < 50_000; i++) {
        for (int element : set) {
          sum += element ^ i;
        }
        for (Map.Entry<Integer, Integer> entry : map.entrySet()) {
          sum += entry.getValue() ^ i;
        }
      }
      return (double) sum;
    };
  }
}
