package io.dogear.messaging.comm;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import java.util.Arrays;

/** A graph that every rank knows whole. */
public final class GraphTopology implements Topology {

  private int[] index;
  private int[] edges;

  GraphTopology() {
    this(new int[0], new int[0]);
  }

  /** A graph in which node i's neighbours end at {@code edges[index[i]]}. */
  public GraphTopology(int[] index, int[] edges) {
    int end = 0;
    for (int next : index) {
      if (next < end || next > edges.length) {
        throw new MpiErrorException(
            ErrorClass.ARG,
            "a graph's index must rise to at most its %d edges, but has %d after %d"
                .formatted(edges.length, next, end));
      }
      end = next;
    }
    this.index = index.clone();
    this.edges = Arrays.copyOf(edges, end);
    for (int node : this.edges) {
      RankGroup.checkRank(node, index.length);
    }
  }

  public int size() {
    return index.length;
  }

  /** For each node, the number of edges up to and including its own. */
  public int[] index() {
    return index.clone();
  }

  /** Every node's neighbours, back to back. */
  public int[] edges() {
    return edges.clone();
  }

  /** The rank that this process would have in the graph, or {@link RankGroup#UNDEFINED}. */
  public int map(Communicator parent) {
    return place(size(), parent);
  }

  /** Ranks are never reordered: a restart may move them, so no order stays better than another. */
  static int place(int nodes, Communicator parent) {
    if (nodes > parent.size()) {
      throw new MpiErrorException(
          ErrorClass.ARG,
          "the topology needs " + nodes + " ranks, but the communicator has " + parent.size());
    }
    return parent.rank() < nodes ? parent.rank() : RankGroup.UNDEFINED;
  }

  public long hash() {
    return ContextHash.mix(ContextHash.mix(0, index), edges);
  }

  @Override
  public int[] sources(int rank) {
    return destinations(rank);
  }

  @Override
  public int[] destinations(int rank) {
    RankGroup.checkRank(rank, size());
    return Arrays.copyOfRange(edges, rank == 0 ? 0 : index[rank - 1], index[rank]);
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeInts(index);
    out.writeInts(edges);
  }

  @Override
  public void loadRecord(RecordReader in) {
    index = in.readInts();
    edges = in.readInts();
  }
}
