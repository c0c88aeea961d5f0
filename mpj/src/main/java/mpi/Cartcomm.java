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

  /** The rank at some coordinates, which wrap around where the grid does. */
  public int Rank(int[] coords) {
    return Topologies.rankAt(MpiJava.Rank, this, coords);
  }

  /** A rank's coordinates. */
  public int[] Coords(int rank) {
    return Topologies.coordinates(MpiJava.Coords, this, rank);
  }

  /** The neighbours so many steps back and ahead along a dimension. */
  public ShiftParms Shift(int dimension, int steps) {
    return Topologies.shift(MpiJava.Shift, this, dimension, steps);
  }

  /** This rank's slice of the grid, along the dimensions that remain. */
  public Cartcomm Sub(boolean[] remainDims) {
    return Creation.create(MpiJava.Sub, this, new Cartcomm(), Topologies.subgrid(remainDims));
  }

  /** This rank's number in such a grid, or {@link MPI#UNDEFINED}. */
  public int Map(int[] dims, boolean[] periods) {
    return Topologies.mapGrid(MpiJava.Map, this, dims, periods);
  }

  /** Replaces the zeros in {@code dims} to make a grid of so many ranks, as square as can be. */
  public static void Dims_create(int nodes, int[] dims) {
    Topologies.fillDimensions(MpiJava.Dims_create, nodes, dims);
  }
}
