package io.dogear.store.part;

import io.dogear.base.failure.DamagedDataException;

/** Parts that are written and read as one array. */
public final class SmallParts {
  private static final int MAX_BYTES = 1 << 28;

  private SmallParts() {}

  public static void write(PartSink parts, String name, byte[] bytes) {
    try (PartWriter out = parts.create(name)) {
      out.write(bytes, 0, bytes.length);
    }
  }

  public static byte[] read(PartSource parts, String name) {
    return read(parts, name, MAX_BYTES);
  }

  /** Reads a whole part that may be this long. */
  public static byte[] read(PartSource parts, String name, int maxBytes) {
    try (PartReader in = parts.open(name)) {
      if (in.length() > maxBytes) {
        throw new DamagedDataException("part '" + name + "' is " + in.length() + " bytes long");
      }
      byte[] bytes = new byte[(int) in.length()];
      in.read(bytes, 0, bytes.length);
      return bytes;
    }
  }
}
