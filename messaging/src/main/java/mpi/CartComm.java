package mpi;

/** A communicator whose ranks form a grid, in Open MPI's dialect. */
public final class CartComm extends Intracomm {
  CartComm() {}

  @Override
  public CartComm dup() {
    return duplicate(OpenMpi.dup, new CartComm(), null);
  }

  @Override
  public CartComm iDup() {
    return startDuplicate(new CartComm());
  }

  @Override
  public CartComm dupWithInfo(Info info) {
    return duplicate(OpenMpi.dupWithInfo, new CartComm(), Info.copyOf(info));
  }

  @Override
  public CartComm clone() {
    return duplicate(OpenMpi.clone, new CartComm(), null);
  }

  /** The grid's shape, and this rank's place in it. */
  public CartParms getTopo() {
    return Topologies.gridShape(OpenMpi.getTopo, this);
  }

  /** The rank at some coordinates, which wrap around where the grid does. */
  public int getRank(int[] coords) {
    return Topologies.rankAt(OpenMpi.getRank, this, coords);
  }

  /** A rank's coordinates. */
  public int[] getCoords(int rank) {
    return Topologies.coordinates(OpenMpi.getCoords, this, rank);
  }

  /** The neighbours so many steps back and ahead along a dimension. */
  public ShiftParms shift(int dimension, int steps) {
    return Topologies.shift(OpenMpi.shift, this, dimension, steps);
  }

  /** This rank's slice of the grid, along the dimensions that remain. */
  public CartComm sub(boolean[] remainDims) {
    return Creation.create(OpenMpi.sub, this, new CartComm(), Topologies.subgrid(remainDims));
  }

  /** This rank's number in such a grid, or {@link MPI#UNDEFINED}. */
  public int map(int[] dims, boolean[] periods) {
    return Topologies.mapGrid(OpenMpi.map, this, dims, periods);
  }

  /** Replaces the zeros in {@code dims} to make a grid of so many ranks, as square as can be. */
  public static void createDims(int nodes, int[] dims) {
    Topologies.fillDimensions(OpenMpi.createDims, nodes, dims);
  }
}
