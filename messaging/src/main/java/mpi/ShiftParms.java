package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;

/** The two neighbours of a shift along a grid. Either may be {@link MPI#PROC_NULL}. */
public final class ShiftParms {
  /** The rank to receive from. */
  public int rank_source;

  /** The rank to send to. */
  public int rank_dest;

  ShiftParms() {}

  ShiftParms(int source, int destination) {
    rank_source = source;
    rank_dest = destination;
  }

  /** The rank to receive from. */
  public int getRankSource() {
    return rank_source;
  }

  /** The rank to send to. */
  public int getRankDest() {
    return rank_dest;
  }

  void saveRecord(RecordWriter out) {
    out.writeInt(rank_source);
    out.writeInt(rank_dest);
  }

  void loadRecord(RecordReader in) {
    rank_source = in.readInt();
    rank_dest = in.readInt();
  }
}
