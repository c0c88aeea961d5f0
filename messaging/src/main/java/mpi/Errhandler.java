package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;

/** What an error does: {@link MPI#ERRORS_ARE_FATAL} or {@link MPI#ERRORS_RETURN}. */
public final class Errhandler implements Stateful {
  private final String kind;

  Errhandler(String name) {
    kind = "mpi.errhandler.".concat(name).concat("/1");
  }

  @Override
  public String recordKind() {
    return kind;
  }

  @Override
  public void saveRecord(RecordWriter out) {}

  @Override
  public void loadRecord(RecordReader in) {}
}
