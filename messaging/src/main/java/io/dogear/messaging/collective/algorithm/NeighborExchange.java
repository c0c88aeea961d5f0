package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import io.dogear.messaging.comm.CartesianTopology;
import io.dogear.messaging.comm.RankGroup;
import io.dogear.messaging.comm.Topology;

/** A neighbourhood collective: one round, with a message for each edge. */
public final class NeighborExchange {
  private NeighborExchange() {}

  public static void append(
      ScheduleBuilder plan, Topology topology, BufferSlice[] from, BufferSlice[] to) {
    int[] sources = topology.sources(plan.rank());
    int[] destinations = topology.destinations(plan.rank());
    for (int i = 0; i < destinations.length; i++) {
      if (destinations[i] != RankGroup.PROC_NULL) {
        plan.send(destinations[i], from[i]);
      }
    }
    for (int i = 0; i < sources.length; i++) {
      // Where both neighbours in a dimension are one rank, what it sent down comes from above.
      int block = topology instanceof CartesianTopology ? i ^ 1 : i;
      if (sources[block] != RankGroup.PROC_NULL) {
        plan.receive(sources[block], to[block]);
      }
    }
  }
}
