package mpi;

/** A communicator whose ranks form a grid, in mpiJava's dialect. */
public final class Cartcomm extends Intracomm {
  Cartcomm() {}

  @Override
  public Cartcomm clone() {
    return duplicate(OpenMpi.clone, new Cartcomm(), null);
  }

  /** The grid's shape, and this rank's place in it. */
  public CartParms Get() {
    return Topologies.gridShape(MpiJava.Get, this);
  }

  /** The rank at these coordinates, which wrap around in the periodic dimensions. */
  public int Rank(int[] coords) {
    return Topologies.rankAt(MpiJava.Rank, this, coords);
  }

  /** A rank's coordinates, each from 0. Ranks are in row-major order. */
  public int[] Coords(int rank) {
    return Topologies.coordinates(MpiJava.Coords, this, rank);
  }

  /** The ranks that lie this many steps behind and ahead of this one, along a dimension. */
  public ShiftParms Shift(int dimension, int steps) {
    return Topologies.shift(MpiJava.Shift, this, dimension, steps);
  }

  /** Splits the grid into slices along the dimensions that remain, and returns this rank's. */
  public Cartcomm Sub(boolean[] remainDims) {
    return Creation.create(MpiJava.Sub, this, new Cartcomm(), Topologies.subgrid(remainDims));
  }

  /** The number that this rank would have in such a grid, or {@link MPI#UNDEFINED}. */
  public int Map(int[] dims, boolean[] periods) {
    return Topologies.mapGrid(MpiJava.Map, this, dims, periods);
  }

  /** Replaces the zeros in dims to make a grid of this many ranks, as square as possible. */
  public static void Dims_create(int nodes, int[] dims) {
    Topologies.fillDimensions(MpiJava.Dims_create, nodes, dims);
  }
}
