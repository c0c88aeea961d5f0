package io.dogear.messaging.comm;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A grid whose ranks are in row-major order. */
public final class CartesianTopology implements Topology {

  private int[] dims;
  private boolean[] periods;

  CartesianTopology() {
    this(new int[0], new boolean[0]);
  }

  /** A grid with these lengths, which wraps around in the periodic dimensions. */
  public CartesianTopology(int[] dims, boolean[] periods) {
    this.dims = dims.clone();
    checkLength(periods.length, "periods");
    this.periods = Arrays.copyOf(periods, dims.length);
    long cells = 1;
    for (int length : dims) {
      cells *= length;
      if (length <= 0 || cells > Integer.MAX_VALUE) {
        throw new MpiErrorException(
            ErrorClass.DIMS, "no grid of ranks has the lengths " + Arrays.toString(dims));
      }
    }
  }

  public int size() {
    return Arrays.stream(dims).reduce(1, Math::multiplyExact);
  }

  /** The length of each dimension. */
  public int[] dims() {
    return dims.clone();
  }

  /** Which dimensions wrap around. */
  public boolean[] periods() {
    return periods.clone();
  }

  /** Where a rank is. */
  public int[] coordinates(int rank) {
    RankGroup.checkRank(rank, size());
    int[] coordinates = new int[dims.length];
    int rest = rank;
    for (int d = dims.length - 1; d >= 0; d--) {
      coordinates[d] = rest % dims[d];
      rest /= dims[d];
    }
    return coordinates;
  }

  /** The rank at these coordinates, which may lie outside the grid where it is periodic. */
  public int rank(int[] coordinates) {
    checkLength(coordinates.length, "coordinates");
    int rank = 0;
    for (int d = 0; d < dims.length; d++) {
      if (isOutside(d, coordinates[d])) {
        throw new MpiErrorException(
            ErrorClass.ARG,
            Arrays.toString(coordinates) + " is outside the grid " + Arrays.toString(dims));
      }
      rank = rank * dims[d] + Math.floorMod(coordinates[d], dims[d]);
    }
    return rank;
  }

  /** The rank this far along a dimension, or {@link RankGroup#PROC_NULL} past an edge. */
  public int shift(int rank, int dimension, int displacement) {
    if (dimension < 0 || dimension >= dims.length) {
      throw new MpiErrorException(
          ErrorClass.DIMS, "the grid " + Arrays.toString(dims) + " has no dimension " + dimension);
    }
    int[] coordinates = coordinates(rank);
    long moved = (long) coordinates[dimension] + displacement;
    if (isOutside(dimension, moved)) {
      return RankGroup.PROC_NULL;
    }
    coordinates[dimension] = Math.floorMod(moved, dims[dimension]);
    return rank(coordinates);
  }

  /** The rank that this process would have in the grid, or {@link RankGroup#UNDEFINED}. */
  public int map(Communicator parent) {
    return GraphTopology.place(size(), parent);
  }

  /** The grid of the kept dimensions. */
  public CartesianTopology subgrid(boolean[] keep) {
    checkLength(keep.length, "flags");
    int[] kept = IntStream.range(0, dims.length).filter(d -> keep[d]).toArray();
    boolean[] keptPeriods = new boolean[kept.length];
    for (int i = 0; i < kept.length; i++) {
      keptPeriods[i] = periods[kept[i]];
    }
    return new CartesianTopology(Arrays.stream(kept).map(d -> dims[d]).toArray(), keptPeriods);
  }

  /** The ranks, in order, that differ from this one only in the kept dimensions. */
  public int[] subgridRanks(int rank, boolean[] keep) {
    CartesianTopology subgrid = subgrid(keep);
    int[] here = coordinates(rank);
    int[] ranks = new int[subgrid.size()];
    for (int cell = 0; cell < ranks.length; cell++) {
      int[] within = subgrid.coordinates(cell);
      for (int d = 0, next = 0; d < dims.length; d++) {
        here[d] = keep[d] ? within[next++] : here[d];
      }
      ranks[cell] = rank(here);
    }
    return ranks;
  }

  public long hash() {
    return ContextHash.mix(ContextHash.mix(0, dims), Arrays.hashCode(periods));
  }

  @Override
  public int[] sources(int rank) {
    return destinations(rank);
  }

  @Override
  public int[] destinations(int rank) {
    return IntStream.range(0, 2 * dims.length)
        .map(i -> shift(rank, i / 2, i % 2 == 0 ? -1 : 1))
        .toArray();
  }

  private boolean isOutside(int dimension, long coordinate) {
    return !periods[dimension] && (coordinate < 0 || coordinate >= dims[dimension]);
  }

  private void checkLength(int length, String what) {
    if (length < dims.length) {
      throw new MpiErrorException(
          ErrorClass.ARG, "the grid has " + dims.length + " dimensions but " + length + " " + what);
    }
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeInts(dims);
    for (boolean period : periods) {
      out.writeBoolean(period);
    }
  }

  @Override
  public void loadRecord(RecordReader in) {
    dims = in.readInts();
    periods = new boolean[dims.length];
    for (int d = 0; d < dims.length; d++) {
      periods[d] = in.readBoolean();
    }
  }
}
