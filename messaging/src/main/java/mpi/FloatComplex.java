package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;

/** A view of one {@link MPI#FLOAT_COMPLEX} number in a buffer or an array. */
public final class FloatComplex {
  private FloatBuffer buffer;
  private int start;

  FloatComplex() {
    this(FloatBuffer.allocate(0), 0);
  }

  private FloatComplex(FloatBuffer buffer, int index) {
    this.buffer = buffer;
    start = 2 * index;
  }

  /** A view of the first complex number in a buffer. */
  public static FloatComplex get(FloatBuffer buffer) {
    return get(buffer, 0);
  }

  /** A view of the number at this index, which counts complex numbers, in a buffer. */
  public static FloatComplex get(FloatBuffer buffer, int index) {
    return new FloatComplex(buffer, index);
  }

  /** A view of the first complex number in an array. */
  public static FloatComplex get(float[] array) {
    return get(array, 0);
  }

  /** A view of the number at this index, which counts complex numbers, in an array. */
  public static FloatComplex get(float[] array, int index) {
    return new FloatComplex(FloatBuffer.wrap(array), index);
  }

  /** A view of the first complex number in a byte buffer, from the buffer's position. */
  public static FloatComplex get(ByteBuffer buffer) {
    return get(buffer, 0);
  }

  /** A view of the number at this index, which counts complex numbers from the position. */
  public static FloatComplex get(ByteBuffer buffer, int index) {
    return new FloatComplex(buffer.asFloatBuffer(), index);
  }

  /** The real part. */
  public float getReal() {
    return buffer.get(start);
  }

  /** The imaginary part. */
  public float getImag() {
    return buffer.get(start + 1);
  }

  /** Sets the real part. */
  public void putReal(float real) {
    buffer.put(start, real);
  }

  /** Sets the imaginary part. */
  public void putImag(float imag) {
    buffer.put(start + 1, imag);
  }

  /** The buffer from this number on. */
  public FloatBuffer getBuffer() {
    return start == 0 ? buffer : MPI.slice(buffer, start);
  }

  void saveRecord(RecordWriter out) {
    out.writeReference(buffer, "buffer");
    out.writeInt(start);
  }

  void loadRecord(RecordReader in) {
    buffer = in.read(FloatBuffer.class);
    start = in.readInt();
  }
}
