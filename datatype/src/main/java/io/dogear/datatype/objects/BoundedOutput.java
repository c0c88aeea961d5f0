package io.dogear.datatype.objects;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.unsafe.UnsafeOutput;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;

/**
 * Kryo's output into one growing array, with an error at the size that no array can have. Kryo
 * counts bytes in an {@code int}, which overflows there, and may even drop a large array silently.
 */
final class BoundedOutput extends UnsafeOutput {
  /** The most that a message can stage. */
  static final int MAX_BYTES = Integer.MAX_VALUE - 16;

  private static final int FIRST_BYTES = 4096;
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

  private final int maxBytes;

  BoundedOutput(int maxBytes) {
    super(Math.min(FIRST_BYTES, maxBytes), -1);
    this.maxBytes = maxBytes;
    setVariableLengthEncoding(false);
  }

  /** The error for objects that take more than the limit. */
  static KryoException tooLarge() {
    return new KryoException(
        "together they take more than 2 GiB ("
            + MAX_BYTES
            + " bytes), which is the limit for one message or declared variable. Split them, or"
            + " keep the bulk in primitive arrays with their own datatype or as a declared array,"
            + " which have no such limit");
  }

  @Override
  protected boolean require(int bytes) {
    return capacity - position < bytes && reserve(bytes);
  }

  /** Passes over some bytes for the caller to fill, and returns where they start in the buffer. */
  int claim(int bytes) {
    require(bytes);
    position += bytes;
    return position - bytes;
  }

  void writeTagged(byte tag, int value) {
    int at = claim(1 + Integer.BYTES);
    byte[] bytes = buffer;
    bytes[at] = tag;
    INTS.set(bytes, at + 1, value);
  }

  void writeTagged(byte tag, long value) {
    int at = claim(1 + Long.BYTES);
    byte[] bytes = buffer;
    bytes[at] = tag;
    LONGS.set(bytes, at + 1, value);
  }

  @Override
  public void writeBytes(byte[] bytes, int offset, int count) {
    Objects.checkFromIndexSize(offset, count, bytes.length);
    int at = claim(count);
    System.arraycopy(bytes, offset, buffer, at, count);
  }

  /** Makes room, and says whether the array had to grow. */
  private boolean reserve(long bytes) {
    long needed = position + bytes;
    if (needed <= capacity) {
      return false;
    } else if (needed > maxBytes) {
      throw tooLarge();
    }
    capacity = (int) Math.min(Math.max(needed + FIRST_BYTES, 2L * capacity), maxBytes);
    buffer = Arrays.copyOf(buffer, capacity);
    return true;
  }

  @Override
  public void writeInts(int[] array, int offset, int count) {
    reserve((long) count * Integer.BYTES);
    super.writeInts(array, offset, count);
  }

  @Override
  public void writeLongs(long[] array, int offset, int count) {
    reserve((long) count * Long.BYTES);
    super.writeLongs(array, offset, count);
  }

  @Override
  public void writeFloats(float[] array, int offset, int count) {
    reserve((long) count * Float.BYTES);
    super.writeFloats(array, offset, count);
  }

  @Override
  public void writeDoubles(double[] array, int offset, int count) {
    reserve((long) count * Double.BYTES);
    super.writeDoubles(array, offset, count);
  }

  @Override
  public void writeShorts(short[] array, int offset, int count) {
    reserve((long) count * Short.BYTES);
    super.writeShorts(array, offset, count);
  }

  @Override
  public void writeChars(char[] array, int offset, int count) {
    reserve((long) count * Character.BYTES);
    super.writeChars(array, offset, count);
  }
}
