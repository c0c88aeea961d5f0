package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;

/** A graph, as it was given when its communicator was made. */
public final class GraphParms {
  /** For each node, where its edges end in {@link #edges}. */
  public int[] index = {};

  /** Every node's neighbours, one node after another. */
  public int[] edges = {};

  /** An empty graph. */
  public GraphParms() {}

  /** The number of nodes. */
  public int getIndexCount() {
    return index.length;
  }

  /** Where a node's edges end. */
  public int getIndex(int node) {
    return index[node];
  }

  /** The number of edges. */
  public int getEdgeCount() {
    return edges.length;
  }

  /** The node that an edge leads to. */
  public int getEdge(int edge) {
    return edges[edge];
  }

  void saveRecord(RecordWriter out) {
    out.writeReference(index, "index");
    out.writeReference(edges, "edges");
  }

  void loadRecord(RecordReader in) {
    index = in.read(int[].class);
    edges = in.read(int[].class);
  }
}
