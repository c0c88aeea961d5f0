package io.dogear.files.format;

/**
 * Recognises bytes that a rank appended, also after they have moved towards the start of the file.
 *
 * @param head the first eight bytes, little-endian and filled up with zeros
 */
public record AppendedBytes(long from, long length, long checksum, long head) {
  public static final AppendedBytes NONE = new AppendedBytes(0, 0, 0, 0);

  static AppendedBytes read(FileRecord row, int index) {
    return new AppendedBytes(
        row.number(index), row.number(index + 1), row.number(index + 2), row.number(index + 3));
  }

  public long to() {
    return from + length;
  }

  /** Whether an array holds the head at an index, as far as the array goes. */
  public boolean isHeadAt(byte[] bytes, int index) {
    for (int i = 0; i < Math.min(length, Long.BYTES) && index + i < bytes.length; i++) {
      if (bytes[index + i] != (byte) (head >>> (Byte.SIZE * i))) {
        return false;
      }
    }
    return true;
  }
}
