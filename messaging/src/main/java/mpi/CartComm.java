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

  /** The rank at these coordinates, which wrap around in the periodic dimensions. */
  public int getRank(int[] coords) {
    return Topologies.rankAt(OpenMpi.getRank, this, coords);
  }

  /** A rank's coordinates, each from 0. Ranks are in row-major order. */
  public int[] getCoords(int rank) {
    return Topologies.coordinates(OpenMpi.getCoords, this, rank);
  }

  /** The ranks that lie this many steps behind and ahead of this one, along a dimension. */
  public ShiftParms shift(int dimension, int steps) {
    return Topologies.shift(OpenMpi.shift, this, dimension, steps);
  }

  /** Splits the grid into slices along the dimensions that remain, and returns this rank's. */
  public CartComm sub(boolean[] remainDims) {
    return Creation.create(OpenMpi.sub, this, new CartComm(), Topologies.subgrid(remainDims));
  }

  /** The number that this rank would have in such a grid, or {@link MPI#UNDEFINED}. */
  public int map(int[] dims, boolean[] periods) {
    return Topologies.mapGrid(OpenMpi.map, this, dims, periods);
  }

  /** Replaces the zeros in dims to make the grid of this many ranks that Open MPI would make. */
  public static void createDims(int nodes, int[] dims) {
    Topologies.fillDimensions(OpenMpi.createDims, nodes, dims);
  }
}
