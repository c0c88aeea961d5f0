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

  /** The whole graph, as it was given when this communicator was made. */
  public GraphParms getDims() {
    return Topologies.graphShape(OpenMpi.getDims, this);
  }

  /** The ranks to which the edges of the given rank lead. */
  public int[] getNeighbors(int rank) {
    return Topologies.neighbours(OpenMpi.getNeighbors, this, rank);
  }

  /** This rank's edges in a distributed graph. */
  public DistGraphNeighbors getDistGraphNeighbors() {
    return Topologies.edges(OpenMpi.getDistGraphNeighbors, this);
  }

  /** The number that this rank would have in such a graph, or {@link MPI#UNDEFINED}. */
  public int map(int[] index, int[] edges) {
    return Topologies.mapGraph(OpenMpi.map, this, index, edges);
  }
}
