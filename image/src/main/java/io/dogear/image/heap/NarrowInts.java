package io.dogear.image.heap;

/** An array of numbers below a limit, each in as few bytes as that limit allows. */
final class NarrowInts {
  /** The lowest byte of each number, then the next byte of each, and so on. */
  private final byte[][] planes;

  NarrowInts(int length, int limit) {
    int bits = Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(1, limit - 1));
    planes = new byte[Math.ceilDiv(bits, Byte.SIZE)][length];
  }

  int get(int index) {
    int value = Byte.toUnsignedInt(planes[0][index]);
    for (int plane = 1; plane < planes.length; plane++) {
      value |= Byte.toUnsignedInt(planes[plane][index]) << (Byte.SIZE * plane);
    }
    return value;
  }

  void set(int index, int value) {
    planes[0][index] = (byte) value;
    for (int plane = 1; plane < planes.length; plane++) {
      planes[plane][index] = (byte) (value >>> (Byte.SIZE * plane));
    }
  }
}
