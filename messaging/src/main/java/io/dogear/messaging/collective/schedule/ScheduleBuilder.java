package io.dogear.messaging.collective.schedule;

import static io.dogear.messaging.collective.schedule.BufferSlice.NOTHING;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.collective.schedule.ScheduleStep.Action;
import io.dogear.messaging.comm.RankGroup;
import io.dogear.messaging.comm.RanksByHost;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/** What an algorithm sees: its rank among some peers, and a schedule to append to. */
public final class ScheduleBuilder {
  private final CollectiveSchedule schedule;
  private final RankGroup peers;
  private final RanksByHost hosts;
  private final int rank;
  private final long itemBytes;
  private final boolean streams;
  private BufferSlice inbox = NOTHING;

  /**
   * A builder whose ranks are those of {@code peers}.
   *
   * @param itemBytes where a reduction may cut its vector, or 0 if it may not
   * @param streams whether the operator can be applied to a message as it arrives
   */
  public ScheduleBuilder(
      CollectiveSchedule schedule,
      RankGroup peers,
      RanksByHost hosts,
      int rank,
      long itemBytes,
      boolean streams) {
    this.schedule = schedule;
    this.peers = peers;
    this.hosts = hosts;
    this.rank = rank;
    this.itemBytes = itemBytes;
    this.streams = streams;
  }

  public int rank() {
    return rank;
  }

  public int size() {
    return peers.size();
  }

  /** The hosts to plan for, which need not be where the ranks run now. */
  public RanksByHost hosts() {
    return hosts;
  }

  /** Whether the operator may be applied to parts of a vector. */
  public boolean isDivisible() {
    return itemBytes > 0;
  }

  /** The packed size of the items that a divisible vector is cut between. */
  public long itemBytes() {
    return itemBytes;
  }

  /** The rank this far from ours, round the ring. */
  public int around(int distance) {
    return Math.floorMod(rank + distance, size());
  }

  /** A builder for the same schedule among some ranks, this one included, that ignores hosts. */
  public ScheduleBuilder among(int count, IntUnaryOperator rankAt) {
    int[] members = new int[count];
    Arrays.setAll(members, i -> peers.worldRank(rankAt.applyAsInt(i)));
    RankGroup some = RankGroup.of(members);
    int place = some.rankOf(peers.worldRank(rank));
    return new ScheduleBuilder(
        schedule, some, RanksByHost.oneHost(count), place, itemBytes, streams);
  }

  /** Room for so much data of the kind that is in this slice. */
  public BufferSlice scratch(long bytes, BufferSlice like) {
    return schedule.allocate(bytes, like.type().holdsObjects());
  }

  /** Room for the data in this slice. */
  public BufferSlice scratch(BufferSlice like) {
    return scratch(like.bytes(), like);
  }

  /** Appends some rounds, whose scratch memory later steps may use again. */
  public void segment(Runnable rounds) {
    long top = schedule.scratchTop;
    BufferSlice outer = inbox;
    rounds.run();
    await();
    schedule.scratchTop = top;
    inbox = outer;
  }

  public void send(int to, BufferSlice data) {
    add(Action.SEND, peers.worldRank(to), data, NOTHING, NOTHING);
  }

  /** A rank may wait here for a short while, so a round's sends should come before its receives. */
  public void receive(int from, BufferSlice target) {
    add(Action.RECEIVE, peers.worldRank(from), NOTHING, NOTHING, target);
  }

  /** A whole round of one send and one receive. */
  public void exchange(int to, BufferSlice data, int from, BufferSlice target) {
    send(to, data);
    receive(from, target);
    await();
  }

  /**
   * Receives a partial result and combines it with ours, the lower rank's on the left. This ends
   * the round. The target may be {@code own} itself, unless that is being sent.
   */
  public void combine(int from, BufferSlice own, BufferSlice target) {
    int peer = peers.worldRank(from);
    if (streams && from < rank) {
      add(Action.RECEIVE_LEFT, peer, NOTHING, own, target);
    } else if (streams) {
      add(Action.RECEIVE_RIGHT, peer, own, NOTHING, target);
    } else {
      inbox = inbox.bytes() < own.bytes() ? scratch(own) : inbox;
      BufferSlice theirs = inbox.slice(0, own.bytes());
      receive(from, theirs);
      await();
      reduce(from < rank ? theirs : own, from < rank ? own : theirs, target);
    }
    await();
  }

  /** Combines two operands at once. The target may be either of them. */
  public void reduce(BufferSlice left, BufferSlice right, BufferSlice target) {
    add(Action.REDUCE, 0, left, right, target);
  }

  /** Copies at once, which is nothing to do if the slices are the same. */
  public void copy(BufferSlice from, BufferSlice to) {
    if (from.bytes() != to.bytes()) {
      throw new MpiErrorException(
          from.bytes() > to.bytes() ? ErrorClass.TRUNCATE : ErrorClass.NOT_SAME,
          "this rank sends itself %d of %s but receives %d of %s; a collective needs equal sizes"
              .formatted(from.count(), from.type(), to.count(), to.type()));
    }
    if (!from.equals(to) && from.bytes() > 0) {
      add(Action.COPY, 0, from, NOTHING, to);
    }
  }

  /** Ends the round. */
  public void await() {
    add(Action.WAIT, 0, NOTHING, NOTHING, NOTHING);
  }

  private void add(
      Action action, int peer, BufferSlice left, BufferSlice right, BufferSlice target) {
    schedule.add(new ScheduleStep(action, peer, left, right, target));
  }
}
