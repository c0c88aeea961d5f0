package io.dogear.base.record;

import org.jspecify.annotations.Nullable;

/** Takes the values of one record, in order. */
public interface RecordWriter {
  void writeLong(long value);

  /** Writes the bits of one of the program's variables, whose name a decline may then give. */
  default void writeVariable(long bits, String role) {
    writeLong(bits);
  }

  /** Writes a copy of these bytes. */
  void writeBytes(byte[] value);

  /**
   * Writes a reference to another record, a {@code TypeMap}, or anything of the program's. An array
   * of Dogear's own classes is not allowed, as it would store their name.
   *
   * @param role what the object is to this record, for the path in a message to the user
   */
  void writeReference(@Nullable Object value, String role);

  default void writeInt(int value) {
    writeLong(value);
  }

  default void writeBoolean(boolean value) {
    writeLong(value ? 1 : 0);
  }

  /** Writes a copy of these numbers. */
  default void writeInts(int[] values) {
    writeInt(values.length);
    for (int value : values) {
      writeInt(value);
    }
  }

  /** Writes text by value. */
  default void writeString(String value) {
    writeInts(value.chars().toArray());
  }
}
