package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;

/** A reduction in mpiJava's dialect. */
public abstract class User_function {
  /** For subclasses. */
  public User_function() {}

  /** Computes {@code inout = in op inout} for count items of arrays. Offsets are in elements. */
  public abstract void Call(
      Object invec, int inoffset, Object inoutvec, int inoutoffset, int count, Datatype datatype);

  void saveRecord(RecordWriter out) {}

  void loadRecord(RecordReader in) {}
}
