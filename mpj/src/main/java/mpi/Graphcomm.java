package mpi;

/** A communicator whose ranks form a graph, in mpiJava's dialect. */
public final class Graphcomm extends Intracomm {
  Graphcomm() {}

  @Override
  public Graphcomm clone() {
    return duplicate(OpenMpi.clone, new Graphcomm(), null);
  }

  /** The whole graph, as it was given when this communicator was made. */
  public GraphParms Get() {
    return Topologies.graphShape(MpiJava.Get, this);
  }

  /** The ranks to which the edges of the given rank lead. */
  public int[] Neighbours(int rank) {
    return Topologies.neighbours(MpiJava.Neighbours, this, rank);
  }

  /** The number that this rank would have in such a graph, or {@link MPI#UNDEFINED}. */
  public int Map(int[] index, int[] edges) {
    return Topologies.mapGraph(MpiJava.Map, this, index, edges);
  }
}
