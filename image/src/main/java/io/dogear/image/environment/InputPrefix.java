package io.dogear.image.environment;

/**
 * The first bytes of an input, as their number and hash.
 *
 * @param ended whether the input is known to have no more
 */
public record InputPrefix(long length, long hash, boolean ended) {
  /** Before the first read. */
  public static final InputPrefix EMPTY = new InputPrefix(0, 0, false);

  private static final long FNV_PRIME = 0x100000001b3L;

  /** Whether nothing is known of the input, not even that it is empty. */
  public boolean isUntouched() {
    return length == 0 && !ended;
  }

  /** The prefix after one more read, which gave this count of bytes or -1. */
  public InputPrefix plus(byte[] bytes, int offset, int count) {
    // Unlike the JDK's checksums, this one can be continued from its value.
    long next = hash;
    for (int i = 0; i < count; i++) {
      next = (next ^ Byte.toUnsignedInt(bytes[offset + i])) * FNV_PRIME;
    }
    return new InputPrefix(length + Math.max(0, count), next, count < 0);
  }
}
