package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import java.nio.ByteBuffer;

/** A reduction in Open MPI's dialect. Override either method to compute inOut = in op inOut. */
public abstract class UserFunction {
  /** For subclasses. */
  public UserFunction() {}

  /** Computes {@code inOut = in op inOut} for count items, in arrays of the type's elements. */
  public void call(Object inVec, Object inOutVec, int count, Datatype datatype) {
    throw new UnsupportedOperationException(
        getClass().getName() + " must override call(Object, Object, int, Datatype)");
  }

  /**
   * Computes {@code inOut = in op inOut} for count items, in buffers of native byte order. By
   * default, it copies them to arrays and calls the other method.
   */
  public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype) {
    int bytes = inOut.capacity();
    Object inVec = BufferArguments.newArray(datatype.openMpiElement(), bytes);
    Object inOutVec = BufferArguments.newArray(datatype.openMpiElement(), bytes);
    BufferArguments.copyBytes(in, inVec, bytes);
    BufferArguments.copyBytes(inOut, inOutVec, bytes);
    call(inVec, inOutVec, count, datatype);
    BufferArguments.copyBytes(inOutVec, inOut, bytes);
  }

  void saveRecord(RecordWriter out) {}

  void loadRecord(RecordReader in) {}
}
