package io.dogear.messaging.comm;

import io.dogear.base.record.Stateful;

/** Who is whose neighbour in a communicator. Immutable. */
public sealed interface Topology extends Stateful
    permits CartesianTopology, GraphTopology, DistGraphTopology {
  /** The ranks that this one receives from in a neighbourhood collective, in block order. */
  int[] sources(int rank);

  /** The ranks that this one sends to in a neighbourhood collective, in block order. */
  int[] destinations(int rank);
}
