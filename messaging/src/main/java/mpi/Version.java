package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;

/** A version of the MPI standard. */
public final class Version {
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

  void saveRecord(RecordWriter out) {
    out.writeInt(version);
    out.writeInt(subVersion);
  }

  void loadRecord(RecordReader in) {
    version = in.readInt();
    subVersion = in.readInt();
  }
}
