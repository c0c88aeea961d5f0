package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;

/** A reduction in mpiJava's dialect. */
public abstract class User_function implements Stateful {
  /** For subclasses. */
  public User_function() {}

  /** Computes inout = in op inout, on arrays of the datatype's element type. */
  public abstract void Call(
      Object invec, int inoffset, Object inoutvec, int inoutoffset, int count, Datatype datatype);

  @Override
  public String recordKind() {
    return "mpi.function.mpijava/1";
  }

  @Override
  public void saveRecord(RecordWriter out) {}

  @Override
  public void loadRecord(RecordReader in) {}
}
