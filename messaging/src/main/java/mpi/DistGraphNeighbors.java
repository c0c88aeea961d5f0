package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.comm.DistGraphTopology;

/** This rank's edges in a distributed graph. */
public final class DistGraphNeighbors {
  private int[] sources = {};
  private int[] sourceWeights = {};
  private int[] destinations = {};
  private int[] destinationWeights = {};
  private boolean weighted;

  DistGraphNeighbors() {}

  DistGraphNeighbors(DistGraphTopology graph, int rank) {
    sources = graph.sources(rank);
    destinations = graph.destinations(rank);
    weighted = graph.isWeighted();
    sourceWeights = weighted ? graph.sourceWeights() : new int[sources.length];
    destinationWeights = weighted ? graph.destinationWeights() : new int[destinations.length];
  }

  /** The number of edges that lead here. */
  public int getInDegree() {
    return sources.length;
  }

  /** The number of edges that start here. */
  public int getOutDegree() {
    return destinations.length;
  }

  /** Whether the graph was made with weights. If not, they all read as 0. */
  public boolean isWeighted() {
    return weighted;
  }

  /** The rank at the start of an incoming edge. */
  public int getSource(int edge) {
    return sources[edge];
  }

  /** The weight of an incoming edge. */
  public int getSourceWeight(int edge) {
    return sourceWeights[edge];
  }

  /** The rank at the end of an outgoing edge. */
  public int getDestination(int edge) {
    return destinations[edge];
  }

  /** The weight of an outgoing edge. */
  public int getDestinationWeight(int edge) {
    return destinationWeights[edge];
  }

  void saveRecord(RecordWriter out) {
    out.writeReference(sources, "sources");
    out.writeReference(sourceWeights, "sourceWeights");
    out.writeReference(destinations, "destinations");
    out.writeReference(destinationWeights, "destinationWeights");
    out.writeBoolean(weighted);
  }

  void loadRecord(RecordReader in) {
    sources = in.read(int[].class);
    sourceWeights = in.read(int[].class);
    destinations = in.read(int[].class);
    destinationWeights = in.read(int[].class);
    weighted = in.readBoolean();
  }
}
