package io.dogear.datatype.jdk;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.jdk.Memory;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** Copies the primitive fields of a class between an object and bytes, the widest fields first. */
public final class PrimitiveFields {
  /** How many bytes the fields take together. */
  public final int bytes;

  /** The fields, as their bytes follow each other. */
  public final List<SentField> inOrder;

  private final long[] longs;
  private final long[] ints;
  private final long[] shorts;
  private final long[] singles;

  /** Those of the single bytes that must be 0 or 1, whatever has been received. */
  private final long[] booleans;

  /** Takes the primitives among some fields, none of which may be absent from its class. */
  public PrimitiveFields(List<SentField> fields) {
    inOrder =
        fields.stream()
            .filter(field -> field.width > 0)
            .sorted(Comparator.comparingInt(field -> -field.width))
            .toList();
    longs = offsets(fields, Long.BYTES);
    ints = offsets(fields, Integer.BYTES);
    shorts = offsets(fields, Short.BYTES);
    singles = offsets(fields, Byte.BYTES);
    booleans =
        offsets(fields.stream().filter(field -> field.type == boolean.class).toList(), Byte.BYTES);
    bytes =
        longs.length * Long.BYTES
            + ints.length * Integer.BYTES
            + shorts.length * Short.BYTES
            + singles.length;
  }

  private static long[] offsets(List<SentField> fields, int width) {
    return fields.stream()
        .filter(field -> field.width == width)
        .mapToLong(field -> field.offset)
        .toArray();
  }

  /** Copies from an object of the class. */
  public void write(Object object, byte[] target, int position) {
    long at = Memory.BYTES + Objects.checkFromIndexSize(position, bytes, target.length);
    for (long offset : longs) {
      UNSAFE.putLongUnaligned(target, at, UNSAFE.getLong(object, offset));
      at += Long.BYTES;
    }
    for (long offset : ints) {
      UNSAFE.putIntUnaligned(target, at, UNSAFE.getInt(object, offset));
      at += Integer.BYTES;
    }
    for (long offset : shorts) {
      UNSAFE.putShortUnaligned(target, at, UNSAFE.getShort(object, offset));
      at += Short.BYTES;
    }
    for (long offset : singles) {
      UNSAFE.putByte(target, at++, UNSAFE.getByte(object, offset));
    }
  }

  /** Copies into an object of the class. */
  public void read(byte[] source, int position, Object object) {
    long at = Memory.BYTES + Objects.checkFromIndexSize(position, bytes, source.length);
    for (long offset : longs) {
      UNSAFE.putLong(object, offset, UNSAFE.getLongUnaligned(source, at));
      at += Long.BYTES;
    }
    for (long offset : ints) {
      UNSAFE.putInt(object, offset, UNSAFE.getIntUnaligned(source, at));
      at += Integer.BYTES;
    }
    for (long offset : shorts) {
      UNSAFE.putShort(object, offset, UNSAFE.getShortUnaligned(source, at));
      at += Short.BYTES;
    }
    for (long offset : singles) {
      UNSAFE.putByte(object, offset, UNSAFE.getByte(source, at++));
    }
    for (long offset : booleans) {
      UNSAFE.putBoolean(object, offset, UNSAFE.getByte(object, offset) != 0);
    }
  }
}
