package io.dogear.base.record;

import org.jspecify.annotations.Nullable;

/** Gives back the values of one record, in the order in which a {@link RecordWriter} took them. */
public interface RecordReader {
  long readLong();

  byte[] readBytes();

  @Nullable Object readReference();

  /** Reads a number of values to come, and refuses one that the record is too short to hold. */
  int readCount();

  /** The exception to throw for a record that makes no sense. */
  RuntimeException malformed(String what);

  default int readInt() {
    long value = readLong();
    if (value != (int) value) {
      throw malformed(value + " is not an int");
    }
    return (int) value;
  }

  default boolean readBoolean() {
    return readLong() != 0;
  }

  default int[] readInts() {
    int[] values = new int[readCount()];
    for (int i = 0; i < values.length; i++) {
      values[i] = readInt();
    }
    return values;
  }

  default String readString() {
    int[] chars = readInts();
    StringBuilder text = new StringBuilder(chars.length);
    for (int c : chars) {
      text.append((char) c);
    }
    return text.toString();
  }

  /** Reads a reference to an object of this class, or null. */
  default <T> @Nullable T readNullable(Class<T> type) {
    Object value = readReference();
    if (value != null && !type.isInstance(value)) {
      throw malformed("expected a " + type.getSimpleName());
    }
    return type.cast(value);
  }

  default <T> T read(Class<T> type) {
    T value = readNullable(type);
    if (value == null) {
      throw malformed("expected a " + type.getSimpleName());
    }
    return value;
  }
}
