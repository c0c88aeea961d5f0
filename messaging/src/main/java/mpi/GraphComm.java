package mpi;

/** A communicator whose ranks form a graph, in Open MPI's dialect. */
public final class GraphComm extends Intracomm {
  GraphComm() {}

  @Override
  public GraphComm dup() {
    return duplicate(OpenMpi.dup, new GraphComm(), null);
  }

  @Override
  public GraphComm iDup() {
    return startDuplicate(new GraphComm());
  }

  @Override
  public GraphComm dupWithInfo(Info info) {
    return duplicate(OpenMpi.dupWithInfo, new GraphComm(), Info.copyOf(info));
  }

  @Override
  public GraphComm clone() {
    return duplicate(OpenMpi.clone, new GraphComm(), null);
  }

  /** The whole graph. */
  public GraphParms getDims() {
    return Topologies.graphShape(OpenMpi.getDims, this);
  }

  /** A rank's neighbours. */
  public int[] getNeighbors(int rank) {
    return Topologies.neighbours(OpenMpi.getNeighbors, this, rank);
  }

  /** This rank's edges in a distributed graph. */
  public DistGraphNeighbors getDistGraphNeighbors() {
    return Topologies.edges(OpenMpi.getDistGraphNeighbors, this);
  }

  /** This rank's number in such a graph, or {@link MPI#UNDEFINED}. */
  public int map(int[] index, int[] edges) {
    return Topologies.mapGraph(OpenMpi.map, this, index, edges);
  }
}
