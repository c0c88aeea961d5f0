package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;

/** What an error does: {@link MPI#ERRORS_ARE_FATAL} or {@link MPI#ERRORS_RETURN}. */
public final class Errhandler {
  Errhandler() {}

  void saveRecord(RecordWriter out) {}

  void loadRecord(RecordReader in) {}
}
