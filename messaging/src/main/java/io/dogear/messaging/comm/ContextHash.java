package io.dogear.messaging.comm;

/**
 * The 64-bit hash behind contexts and call signatures. Ranks restored from a checkpoint must go on
 * agreeing with the messages in it, so this function is a stored format.
 */
public final class ContextHash {
  private ContextHash() {}

  /** Adds a value to a hash, with SplitMix64's finaliser. */
  public static long mix(long hash, long value) {
    long z = (hash + 1) * 0x9E3779B97F4A7C15L + value;
    z = (z ^ (z >>> 30)) * 0xBF58476D1CE4E5B9L;
    z = (z ^ (z >>> 27)) * 0x94D049BB133111EBL;
    return z ^ (z >>> 31);
  }

  public static long mix(long hash, int[] values) {
    long mixed = mix(hash, values.length);
    for (int value : values) {
      mixed = mix(mixed, value);
    }
    return mixed;
  }
}
