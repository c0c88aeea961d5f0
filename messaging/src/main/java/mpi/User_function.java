package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;

/** A reduction in mpiJava's dialect. */
public abstract class User_function {
  /** For subclasses. */
  public User_function() {}

  /** Computes inout = in op inout, on arrays of the datatype's element type. */
  public abstract void Call(
      Object invec, int inoffset, Object inoutvec, int inoutoffset, int count, Datatype datatype);

  void saveRecord(RecordWriter out) {}

  void loadRecord(RecordReader in) {}
}
