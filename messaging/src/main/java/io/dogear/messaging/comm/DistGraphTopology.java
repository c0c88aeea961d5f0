package io.dogear.messaging.comm;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One rank's edges in a graph that no rank knows whole. It answers only for that rank. */
public final class DistGraphTopology implements Topology {

  private int[] sources;
  private int[] sourceWeights;
  private int[] destinations;
  private int[] destinationWeights;
  private boolean weighted;

  DistGraphTopology() {
    this(new int[0], null, new int[0], null);
  }

  /** The edges into and out of a rank. An unweighted graph has null weights, which read as 1. */
  public DistGraphTopology(
      int[] sources,
      int @Nullable [] sourceWeights,
      int[] destinations,
      int @Nullable [] destinationWeights) {
    this.sources = sources.clone();
    this.sourceWeights = weights(sourceWeights, sources.length);
    this.destinations = destinations.clone();
    this.destinationWeights = weights(destinationWeights, destinations.length);
    this.weighted = sourceWeights != null || destinationWeights != null;
  }

  /** A checked copy of the weights of so many edges. */
  public static int[] weights(int @Nullable [] given, int edges) {
    if (given == null) {
      return IntStream.generate(() -> 1).limit(edges).toArray();
    }
    if (given.length < edges || Arrays.stream(given, 0, edges).anyMatch(weight -> weight < 0)) {
      throw new MpiErrorException(
          ErrorClass.ARG, "each of the " + edges + " edges needs a weight of 0 or more");
    }
    return Arrays.copyOf(given, edges);
  }

  @Override
  public int[] sources(int rank) {
    return sources.clone();
  }

  @Override
  public int[] destinations(int rank) {
    return destinations.clone();
  }

  public int[] sourceWeights() {
    return sourceWeights.clone();
  }

  public int[] destinationWeights() {
    return destinationWeights.clone();
  }

  public boolean isWeighted() {
    return weighted;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeInts(sources);
    out.writeInts(sourceWeights);
    out.writeInts(destinations);
    out.writeInts(destinationWeights);
    out.writeBoolean(weighted);
  }

  @Override
  public void loadRecord(RecordReader in) {
    sources = in.readInts();
    sourceWeights = in.readInts();
    destinations = in.readInts();
    destinationWeights = in.readInts();
    weighted = in.readBoolean();
  }
}
