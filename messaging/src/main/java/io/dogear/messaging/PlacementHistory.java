package io.dogear.messaging;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Says for which placement of ranks on hosts each collective is planned. All ranks of a job hold
 * the same history.
 *
 * <p>A restart may move the ranks. A collective that some ranks began before the cut must be
 * planned for the old placement by the others too. So each rank notes how many collectives it has
 * begun. After a move the ranks agree on the highest of these counts, and only the collectives from
 * there on use the new placement. Communicators share a fixed number of counters, by their
 * contexts, so that a freed communicator is still counted. Sharing a counter only makes a
 * communicator keep an old placement for longer.
 *
 * <p>A placement is a label for each world rank, which is equal for the ranks of one host. It is
 * empty if the job has one host.
 */
public final class PlacementHistory {
  private static final int COUNTERS = 256;

  /** An earlier placement, which serves the collectives whose numbers are below their counters. */
  @SuppressWarnings("ArrayRecordComponent") // Nothing changes the arrays.
  private record Earlier(int[] placement, long[] counters) {}

  private final List<Earlier> earlier = new ArrayList<>();
  private final long[] begun = new long[COUNTERS];
  private int[] present = {};

  /** Sets the placement of a job in which no collective has begun. */
  public void startOn(int[] placement) {
    present = placement;
  }

  /** Whether new collectives are planned for this placement. */
  public boolean isOn(int[] placement) {
    return Arrays.equals(present, placement);
  }

  /** Notes that this rank begins a collective, and gives the placement to plan it for. */
  public int[] begin(MessageContext context, long number) {
    int counter = (int) (context.id() >>> 1) & (COUNTERS - 1);
    begun[counter] = Math.max(begun[counter], number + 1);
    for (int i = 0; i < earlier.size(); i++) {
      if (number < earlier.get(i).counters[counter]) {
        return earlier.get(i).placement;
      }
    }
    return present;
  }

  /** A copy of this rank's counters. */
  public long[] counters() {
    return begun.clone();
  }

  /** Takes up a new placement, given the highest value of each counter on any rank. */
  public void moveTo(int[] placement, long[] highest) {
    earlier.add(new Earlier(present, highest));
    present = placement;
  }

  public void save(Encoder out) {
    out.putInt(earlier.size());
    for (Earlier each : earlier) {
      save(out, each.placement, each.counters);
    }
    save(out, present, begun);
  }

  private static void save(Encoder out, int[] placement, long[] counters) {
    out.putInt(placement.length);
    for (int label : placement) {
      out.putVarLong(label);
    }
    for (long counter : counters) {
      out.putVarLong(counter);
    }
  }

  /** Reads what {@link #save} wrote for a job of this many ranks, into a new history. */
  public void load(Decoder in, int ranks) {
    for (int left = in.getCount(COUNTERS); left >= 0; left--) {
      int[] placement = new int[in.getCount(1)];
      in.require(placement.length == 0 || placement.length == ranks, "not every rank has a host");
      for (int rank = 0; rank < placement.length; rank++) {
        placement[rank] = (int) in.getVarLong();
      }
      long[] counters = left == 0 ? begun : new long[COUNTERS];
      for (int i = 0; i < COUNTERS; i++) {
        counters[i] = in.getVarLong();
      }
      if (left == 0) {
        present = placement;
      } else {
        earlier.add(new Earlier(placement, counters));
      }
    }
  }
}
