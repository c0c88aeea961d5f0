package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;

/** A version of the MPI standard. */
public final class Version implements Stateful {
  private int version = MPI.VERSION;
  private int subVersion = MPI.SUBVERSION;

  Version() {}

  /** The major number. */
  public int getVersion() {
    return version;
  }

  /** The minor number. */
  public int getSubVersion() {
    return subVersion;
  }

  @Override
  public String recordKind() {
    return "mpi.version/1";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeInt(version);
    out.writeInt(subVersion);
  }

  @Override
  public void loadRecord(RecordReader in) {
    version = in.readInt();
    subVersion = in.readInt();
  }
}
