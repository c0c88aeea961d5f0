package io.dogear.datatype.objects;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.unsafe.UnsafeInput;

/**
 * Kryo's input from one array, which damaged bytes can't lead outside that array or their target.
 * Kryo trusts the counts that it is given, and copies without the JVM's checks.
 */
final class BoundedInput extends UnsafeInput {
  BoundedInput(byte[] bytes, int from, int to) {
    super(bytes, from, to - from);
    setVariableLengthEncoding(false);
  }

  /** Checks a count of bytes or values against the bytes that are left, and returns it. */
  int requireRoom(int count) {
    if (count < 0 || count > limit - position) {
      throw new KryoException("their bytes are damaged or end too early");
    }
    return count;
  }

  /** Passes over some bytes, and returns where they start in the buffer. */
  int take(int bytes) {
    position += requireRoom(bytes);
    return position - bytes;
  }

  void requireEnd() {
    if (position != limit) {
      throw new KryoException("their bytes are damaged or go on behind the last object");
    }
  }

  @Override
  protected int require(int bytes) {
    requireRoom(bytes);
    return limit - position;
  }

  @Override
  public void skip(int bytes) {
    take(bytes);
  }

  @Override
  public void readBytes(byte[] target, int offset, int count) {
    System.arraycopy(buffer, take(count), target, offset, count);
  }

  /** Compiled code relies on a boolean being 0 or 1, so these bytes are not copied as they are. */
  @Override
  public boolean[] readBooleans(int count) {
    int at = take(count);
    boolean[] values = new boolean[count];
    for (int i = 0; i < count; i++) {
      values[i] = buffer[at + i] != 0;
    }
    return values;
  }
}
