package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;

/** A view of one {@link MPI#DOUBLE_COMPLEX} number in a buffer or an array. */
public final class DoubleComplex {
  private DoubleBuffer buffer;
  private int start;

  DoubleComplex() {
    this(DoubleBuffer.allocate(0), 0);
  }

  private DoubleComplex(DoubleBuffer buffer, int index) {
    this.buffer = buffer;
    start = 2 * index;
  }

  /** A view of the first complex number in a buffer. */
  public static DoubleComplex get(DoubleBuffer buffer) {
    return get(buffer, 0);
  }

  /** A view of the number at this index, which counts complex numbers, in a buffer. */
  public static DoubleComplex get(DoubleBuffer buffer, int index) {
    return new DoubleComplex(buffer, index);
  }

  /** A view of the first complex number in an array. */
  public static DoubleComplex get(double[] array) {
    return get(array, 0);
  }

  /** A view of the number at this index, which counts complex numbers, in an array. */
  public static DoubleComplex get(double[] array, int index) {
    return new DoubleComplex(DoubleBuffer.wrap(array), index);
  }

  /** A view of the first complex number in a byte buffer, from the buffer's position. */
  public static DoubleComplex get(ByteBuffer buffer) {
    return get(buffer, 0);
  }

  /** A view of the number at this index, which counts complex numbers from the position. */
  public static DoubleComplex get(ByteBuffer buffer, int index) {
    return new DoubleComplex(buffer.asDoubleBuffer(), index);
  }

  /** The real part. */
  public double getReal() {
    return buffer.get(start);
  }

  /** The imaginary part. */
  public double getImag() {
    return buffer.get(start + 1);
  }

  /** Sets the real part. */
  public void putReal(double real) {
    buffer.put(start, real);
  }

  /** Sets the imaginary part. */
  public void putImag(double imag) {
    buffer.put(start + 1, imag);
  }

  /** The buffer from this number on. */
  public DoubleBuffer getBuffer() {
    return start == 0 ? buffer : MPI.slice(buffer, start);
  }

  void saveRecord(RecordWriter out) {
    out.writeReference(buffer, "buffer");
    out.writeInt(start);
  }

  void loadRecord(RecordReader in) {
    buffer = in.read(DoubleBuffer.class);
    start = in.readInt();
  }
}
