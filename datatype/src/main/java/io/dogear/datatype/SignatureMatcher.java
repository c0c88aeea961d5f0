package io.dogear.datatype;

import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Compares two signatures in time that follows their descriptions, not their lengths.
 *
 * <p>A prefix is summed up by a polynomial hash of its bytes' primitives, modulo the prime 2^61 -
 * 1, which repetition and concatenation both compose. Equal signatures are never refused.
 */
final class SignatureMatcher {
  private static final long PRIME = (1L << 61) - 1;
  private static final long BASE = 0x0B5A_D4EC_EDA1_CE2BL;

  /** For each signature, the hash of what precedes each of its parts. */
  private final IdentityHashMap<TypeSignature, Hash[]> prefixes = new IdentityHashMap<>();

  private SignatureMatcher() {}

  static @Nullable String mismatch(
      TypeMap sent, long sentCount, TypeMap receiving, long receiveCount) {
    TypeSignature left = sent.signature;
    TypeSignature right = receiving.signature;
    if (left == right) {
      return null;
    }
    if (sent.holdsObjects() == receiving.holdsObjects()
        && (left.uniform == Primitive.PACKED || right.uniform == Primitive.PACKED)) {
      return null;
    }
    long bytes = Math.min(bytes(sent, sentCount), bytes(receiving, receiveCount));
    long at = bytes <= 0 ? -1 : new SignatureMatcher().firstDifference(left, right, bytes);
    if (at < 0) {
      return null;
    }
    return "element %d was sent as %s, but is received as %s (sent: %d of %s; receiving: %d of %s)"
        .formatted(
            left.elementsIn(at),
            left.primitiveAt(at),
            right.primitiveAt(at),
            sentCount,
            sent,
            receiveCount,
            receiving);
  }

  private static long bytes(TypeMap type, long count) {
    long size = type.size();
    return size > 0 && count > Long.MAX_VALUE / size ? Long.MAX_VALUE : size * count;
  }

  private long firstDifference(TypeSignature left, TypeSignature right, long bytes) {
    if (agree(left, right, bytes)) {
      return -1;
    }
    long same = 0;
    long different = bytes;
    while (different - same > 1) {
      long middle = (same + different) >>> 1;
      if (agree(left, right, middle)) {
        same = middle;
      } else {
        different = middle;
      }
    }
    return same;
  }

  private boolean agree(TypeSignature left, TypeSignature right, long bytes) {
    return hash(left, bytes).value == hash(right, bytes).value;
  }

  private Hash hash(TypeSignature signature, long bytes) {
    if (bytes == 0) {
      return Hash.EMPTY;
    }
    if (signature.uniform != null) {
      return new Hash(signature.uniform.id + 1L, BASE).times(bytes);
    }
    Hash[] before = prefixes(signature);
    long rest = bytes % signature.periodBytes();
    int part = signature.partAt(rest);
    return before[signature.parts.length]
        .times(bytes / signature.periodBytes())
        .then(before[part])
        .then(hash(signature.parts[part], rest - signature.bytesBefore[part]));
  }

  private Hash[] prefixes(TypeSignature signature) {
    Hash[] before = prefixes.get(signature);
    if (before == null) {
      before = new Hash[signature.parts.length + 1];
      before[0] = Hash.EMPTY;
      for (int i = 0; i < signature.parts.length; i++) {
        long bytes = signature.bytesBefore[i + 1] - signature.bytesBefore[i];
        before[i + 1] = before[i].then(hash(signature.parts[i], bytes));
      }
      prefixes.put(signature, before);
    }
    return before;
  }

  /** A sequence's hash, and the base raised to its length. */
  private record Hash(long value, long scale) {
    static final Hash EMPTY = new Hash(0, 1);

    Hash then(Hash next) {
      return new Hash(reduce(product(value, next.scale) + next.value), product(scale, next.scale));
    }

    Hash times(long count) {
      Hash result = EMPTY;
      for (Hash power = this; count > 0; count >>= 1, power = power.then(power)) {
        if ((count & 1) != 0) {
          result = result.then(power);
        }
      }
      return result;
    }

    private static long product(long a, long b) {
      long low = a * b;
      return reduce((low & PRIME) + (Math.multiplyHigh(a, b) << 3 | low >>> 61));
    }

    private static long reduce(long sum) {
      return sum >= PRIME ? sum - PRIME : sum;
    }
  }
}
