package io.dogear.benchmarks.messaging;

import io.dogear.benchmarks.compare.Route;
import java.util.Locale;
import java.util.Scanner;

/**
 * One thing to time. Both sides read it as a line of text, so they can't drift apart.
 *
 * @param target the most that Dogear's time should be, as a multiple of Open MPI's
 * @param buffer where the Java side keeps its data; the C side has only one kind of memory
 * @param type in prefix form: byte, int, float, double, {@code contiguous N T}, {@code vector N
 *     LENGTH STRIDE T}, {@code resized EXTENT T}, {@code indexed N (LENGTH AT)... T} or {@code
 *     struct N (AT T)...}
 */
record Case(
    String name, double target, Operation operation, Buffer buffer, int count, String type) {
  /** What the ranks do. A count is for each peer. */
  enum Operation {
    ROUNDTRIP,
    /** 64 non-blocking messages one way, then a barrier. */
    WINDOW,
    /** 10,000 receives are posted, and then their messages are sent. */
    PENDING,
    /** 10,000 messages are sent, and then received. */
    UNEXPECTED,
    /** Each rank sends to the next and receives from the one before. */
    RING,
    BARRIER,
    BCAST,
    GATHER,
    SCATTER,
    ALLGATHER,
    ALLTOALL,
    REDUCE,
    ALLREDUCE,
    REDUCESCATTER,
    SCAN,
    EXSCAN,
    GATHERV,
    SCATTERV,
    ALLGATHERV,
    ALLTOALLV,
    /** Started, and waited for at once. */
    IBCAST,
    IALLREDUCE,
    /** One access to a window, and a fence. */
    FENCE_PUT,
    FENCE_GET,
    FENCE_ACCUMULATE,
    FENCE_FETCH,
    /** An exclusive lock on a window, one access, and an unlock. */
    LOCK_PUT,
    LOCK_GET,
    LOCK_ACCUMULATE,
    LOCK_FETCH;

    boolean isOneSided() {
      return compareTo(FENCE_PUT) >= 0;
    }
  }

  enum Buffer {
    ARRAY,
    /** An array, through the mpiJava dialect. */
    MPIJAVA,
    /** A {@code double[][]} with rows of 1,000. */
    NESTED,
    HEAP,
    DIRECT,
    SEGMENT,
    /** Boxed doubles, sent as {@code MPI.OBJECT}. */
    OBJECTS
  }

  /** When the native MPI carries the frames, the target depends on the kind of message. */
  double targetOver(Route route) {
    boolean derived = type.contains(" ");
    double plain = count <= 128 ? 1.25 : 1.5;
    boolean offHeap = buffer == Buffer.DIRECT || buffer == Buffer.SEGMENT;
    return switch (route) {
      case SHARED_MEMORY -> target;
      case TCP -> derived ? 1 : plain;
      case NATIVE ->
          switch (name) {
            case "window-64x8B", "allreduce-1MiB" -> 1;
            case "type-face" -> 0.75;
            default -> derived ? 0.5 : offHeap && count >= 8192 ? 1.1 : plain;
          };
    };
  }

  String toLine() {
    return String.join(
        " ", name, operation.name().toLowerCase(Locale.ROOT), buffer.name(), "" + count, type);
  }

  static Case fromLine(String line) {
    Scanner words = new Scanner(line);
    return new Case(
        words.next(),
        Double.NaN,
        Operation.valueOf(words.next().toUpperCase(Locale.ROOT)),
        Buffer.valueOf(words.next()),
        Integer.parseInt(words.next()),
        words.nextLine().strip());
  }
}
