package io.dogear.benchmarks.messaging;

import static io.dogear.benchmarks.messaging.Case.Buffer.ARRAY;
import static io.dogear.benchmarks.messaging.Case.Operation.ROUNDTRIP;

import io.dogear.benchmarks.messaging.Case.Buffer;
import io.dogear.benchmarks.messaging.Case.Operation;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The suites of cases. */
final class Cases {
  /** The target for everything outside the headline suite. */
  private static final double WIDE = 2;

  private static final int KIB = 1 << 10;
  private static final int MIB = 1 << 20;

  private Cases() {}

  static List<Case> headline() {
    return List.of(
        doubles(ROUNDTRIP, 8, 0.7),
        doubles(ROUNDTRIP, KIB, 0.5),
        doubles(ROUNDTRIP, 64 * KIB, 0.6),
        doubles(ROUNDTRIP, 4 * MIB, 0.65),
        new Case("window-64x8B", 0.6, Operation.WINDOW, Buffer.DIRECT, 1, "double"),
        doubles(Operation.ALLREDUCE, 8, 0.6),
        doubles(Operation.ALLREDUCE, MIB, 0.5),
        doubles(Operation.ALLTOALL, 256 * KIB, 0.9),
        new Case("type-stride2", 0.2, ROUNDTRIP, ARRAY, 1, "vector 16384 1 2 double"),
        new Case("type-face", 0.25, ROUNDTRIP, ARRAY, 1, "vector 4096 5 40 double"),
        new Case(
            "type-gather",
            0.16,
            ROUNDTRIP,
            ARRAY,
            1,
            indexed(8192, 1, i -> 4 * i + i * i % 3, "double")),
        new Case(
            "type-padded-struct",
            0.09,
            ROUNDTRIP,
            Buffer.DIRECT,
            8192,
            "struct 5 0 byte 4 float 8 byte 12 float 16 int"));
  }

  /** The small messages of the headline suite, and a large one. */
  static List<Case> firstSecond() {
    return headline().stream().filter(each -> each.name().matches(".*(8B|64KiB)")).toList();
  }

  /** Round trips of every power of two, and of an odd size between each two. */
  static List<Case> sizes() {
    List<Case> cases = new ArrayList<>();
    for (int bytes = 1; bytes <= 64 * MIB; bytes *= 2) {
      cases.add(new Case("bytes-" + bytes, WIDE, ROUNDTRIP, ARRAY, bytes, "byte"));
      int odd = (bytes + bytes / 2) | 1;
      if (bytes > 1 && bytes < 64 * MIB) {
        cases.add(new Case("bytes-" + odd, WIDE, ROUNDTRIP, ARRAY, odd, "byte"));
      }
    }
    return cases;
  }

  static List<Case> buffers() {
    List<Case> cases = new ArrayList<>();
    for (Buffer buffer : Buffer.values()) {
      for (int bytes : new int[] {8, 4 * KIB, MIB}) {
        cases.add(new Case(name(buffer, bytes), WIDE, ROUNDTRIP, buffer, bytes / 8, "double"));
      }
    }
    return cases;
  }

  /** Round trips of the off-heap buffers that a native MPI can move with no copy of Dogear's. */
  static List<Case> direct() {
    List<Case> cases = new ArrayList<>();
    for (int bytes : new int[] {64 * KIB, 256 * KIB, MIB, 16 * MIB}) {
      cases.add(offHeap(Buffer.DIRECT, bytes));
    }
    cases.add(offHeap(Buffer.SEGMENT, 4 * MIB));
    // The first case is timed while the JIT compiler still shares the ranks' cores.
    cases.add(new Case("direct-64KiB-again", WIDE, ROUNDTRIP, Buffer.DIRECT, 8 * KIB, "double"));
    return cases;
  }

  private static Case offHeap(Buffer buffer, int bytes) {
    return new Case(name(buffer, bytes), WIDE, ROUNDTRIP, buffer, bytes / 8, "double");
  }

  static List<Case> collectives() {
    List<Case> cases = new ArrayList<>();
    cases.add(new Case("barrier", WIDE, Operation.BARRIER, ARRAY, 0, "double"));
    for (Operation operation : Operation.values()) {
      boolean isCollective = operation.compareTo(Operation.BARRIER) > 0 && !operation.isOneSided();
      if (isCollective || operation == Operation.RING) {
        for (int bytes : new int[] {8, 8 * KIB, MIB}) {
          cases.add(doubles(operation, bytes, WIDE));
        }
      }
    }
    return cases;
  }

  static List<Case> fence() {
    return oneSided(EnumSet.range(Operation.FENCE_PUT, Operation.FENCE_FETCH));
  }

  static List<Case> locks() {
    return oneSided(EnumSet.range(Operation.LOCK_PUT, Operation.LOCK_FETCH));
  }

  /** The target is for the geometric mean of a suite, so no case has its own. */
  private static List<Case> oneSided(Set<Operation> operations) {
    List<Case> cases = new ArrayList<>();
    for (Operation operation : operations) {
      for (int bytes : new int[] {8, 256, 8 * KIB, 128 * KIB, 4 * MIB}) {
        cases.add(
            new Case(
                name(operation, bytes), Double.NaN, operation, Buffer.DIRECT, bytes / 8, "double"));
      }
    }
    return cases;
  }

  static List<Case> queues() {
    return List.of(
        new Case("pending-10000", WIDE, Operation.PENDING, Buffer.DIRECT, 1, "double"),
        new Case("unexpected-10000", WIDE, Operation.UNEXPECTED, ARRAY, 1, "double"));
  }

  /**
   * Shapes after those of the applications that DDTBench draws on. The first comes again at the
   * end, when the program has used over twenty types.
   */
  static List<Case> types() {
    int[] scattered =
        new SplittableRandom(1).ints(0, 60_000).distinct().limit(6000).sorted().toArray();
    List<Case> cases = new ArrayList<>();
    cases.add(shape("nas-mg-x", "vector 16900 1 130 double"));
    cases.add(shape("nas-mg-y", "vector 130 128 16900 double"));
    cases.add(shape("nas-lu-x", "vector 102 510 52020 double"));
    cases.add(shape("nas-lu-y", "vector 10404 5 102 double"));
    cases.add(shape("wrf-x", "contiguous 4 resized 1310720 vector 2048 3 160 float"));
    cases.add(shape("wrf-y", "contiguous 4 resized 1310720 vector 32 480 10240 float"));
    cases.add(shape("milc", "vector 32 256 2048 contiguous 6 float"));
    cases.add(shape("lammps", indexed(6000, 3, i -> 3 * scattered[i], "double")));
    cases.add(shape("specfem3d-oc", indexed(6000, 1, i -> scattered[i], "float")));
    cases.add(shape("specfem3d-cm", indexed(6000, 3, i -> 3 * scattered[i], "float")));
    cases.add(shape("fft-transpose", "contiguous 128 resized 16 vector 128 2 512 double"));
    for (int length = 1; length <= 11; length++) {
      cases.add(shape("runs-of-" + 4 * length + "B", "vector 8192 " + length + " 13 int"));
    }
    cases.add(shape("nas-mg-x-again", cases.getFirst().type()));
    return cases;
  }

  private static Case shape(String name, String type) {
    return new Case(name, WIDE, ROUNDTRIP, ARRAY, 1, type);
  }

  private static Case doubles(Operation operation, int bytes, double target) {
    return new Case(name(operation, bytes), target, operation, ARRAY, bytes / 8, "double");
  }

  private static String name(Enum<?> what, int bytes) {
    String size =
        bytes >= MIB ? bytes / MIB + "MiB" : bytes >= KIB ? bytes / KIB + "KiB" : bytes + "B";
    return what.name().toLowerCase(Locale.ROOT) + "-" + size;
  }

  private static String indexed(int blocks, int length, IntUnaryOperator at, String of) {
    return IntStream.range(0, blocks)
        .mapToObj(i -> length + " " + at.applyAsInt(i))
        .collect(Collectors.joining(" ", "indexed " + blocks + " ", " " + of));
  }
}
