package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import java.util.Arrays;

/** A broadcast in lg p + p - 1 rounds, in which no rank sends more than 2n bytes. */
public final class ScatterRingBroadcast {
  /** Ranks may describe the data by different types, so the cuts must not depend on the type. */
  private static final int UNIT_BYTES = 16;

  private ScatterRingBroadcast() {}

  /** Appends the broadcast of data that holds no objects. */
  public static void append(ScheduleBuilder plan, BufferSlice data, int root) {
    long[] cuts = data.cuts(plan.size(), UNIT_BYTES);
    boolean cutsItems = Arrays.stream(cuts).anyMatch(c -> c > 0 && c % data.type().size() != 0);
    BufferSlice whole = cutsItems ? plan.scratch(data) : data;
    if (plan.rank() == root) {
      plan.copy(data, whole);
    }
    TreeBroadcast.descend(
        plan,
        SpanningTree.of(plan, root, 2),
        tree -> whole.slice(cuts[tree.from()], cuts[tree.to()]));
    BufferSlice[] pieces = new BufferSlice[plan.size()];
    for (int node = 0; node < pieces.length; node++) {
      pieces[(node + root) % pieces.length] = whole.slice(cuts[node], cuts[node + 1]);
    }
    RingAllgather.circulate(plan, pieces, root);
    if (plan.rank() != root) {
      plan.copy(whole, data);
    }
  }
}
