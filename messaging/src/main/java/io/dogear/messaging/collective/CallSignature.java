package io.dogear.messaging.collective;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import java.util.Arrays;
import java.util.Locale;

/**
 * What every message of a collective says about the call that sent it: the kind in the low 5 bits,
 * and above them a hash of the root, the size and the operator.
 */
final class CallSignature {
  /** The kind of a collective that is part of making a communicator. */
  static final int CONSTRUCTION = 0;

  private static final int KIND_MASK = 31;

  private CallSignature() {}

  static int of(int kind, long agreed) {
    return ((int) agreed & ~KIND_MASK) | kind;
  }

  static boolean isOf(CollectiveKind kind, int signature) {
    return (signature & KIND_MASK) == kind.code;
  }

  static boolean hasRoot(int signature) {
    return Arrays.stream(CollectiveKind.values())
        .anyMatch(kind -> kind.hasRoot() && isOf(kind, signature));
  }

  static String name(int signature) {
    return Arrays.stream(CollectiveKind.values())
        .filter(kind -> kind.code == (signature & KIND_MASK))
        .map(kind -> kind.name().toLowerCase(Locale.ROOT))
        .findAny()
        .orElse("communicator construction");
  }

  static MpiErrorException disagreement(int ours, int theirs, int worldRank) {
    String difference =
        ((ours ^ theirs) & KIND_MASK) != 0
            ? name(theirs)
            : (ours & KIND_MASK) == CONSTRUCTION
                ? "another collective, or gave other arguments"
                : "it with another root, size, type or operator";
    return new MpiErrorException(
        ErrorClass.NOT_SAME,
        "this rank called %s, but world rank %d called %s; all ranks must make the same collective calls in the same order"
            .formatted(name(ours), worldRank, difference));
  }
}
