package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;

/** A grid's shape, and this rank's place in it. */
public final class CartParms {
  /** The number of ranks along each dimension. */
  public int[] dims = {};

  /** Whether each dimension wraps around. */
  public boolean[] periods = {};

  /** This rank's coordinates. */
  public int[] coords = {};

  CartParms() {}

  /** The number of dimensions. */
  public int getDimCount() {
    return dims.length;
  }

  /** The number of ranks along a dimension. */
  public int getDim(int dimension) {
    return dims[dimension];
  }

  /** Whether a dimension wraps around. */
  public boolean getPeriod(int dimension) {
    return periods[dimension];
  }

  /** This rank's coordinate along a dimension. */
  public int getCoord(int dimension) {
    return coords[dimension];
  }

  void saveRecord(RecordWriter out) {
    out.writeReference(dims, "dims");
    out.writeReference(periods, "periods");
    out.writeReference(coords, "coords");
  }

  void loadRecord(RecordReader in) {
    dims = in.read(int[].class);
    periods = in.read(boolean[].class);
    coords = in.read(int[].class);
  }
}
