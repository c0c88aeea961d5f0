package io.dogear.ckpt.cut;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Marker;
import io.dogear.messaging.engine.Traffic;
import java.util.BitSet;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One rank's side of Chandy and Lamport's snapshot, as a state machine with no thread or clock of
 * its own. Whoever calls it holds the engine.
 *
 * <p>The rule: a rank never consumes a frame sent after the sender's cut before taking its own. So
 * a channel is <em>held</em> from its bookmark until this rank cuts, and <em>tapped</em> from this
 * rank's cut until its bookmark. No channel is both, and in the phases IDLE and DRAINED none is
 * either.
 *
 * <p>Numbers only rise. News of a higher one ends the checkpoint in hand, and a marker with a lower
 * one is stale.
 *
 * <p>A {@link CutPolicy} says where the rank cuts. All cuts of one checkpoint are under one kind of
 * policy.
 */
final class CutProtocol implements Marker.Handler {
  /** A number above every checkpoint's: when it has ended, there will be no more. */
  static final long LAST = Long.MAX_VALUE;

  /** How long a rank that can't be saved may wait in one call while it holds frames back. */
  static final long BLOCKED_NANOS = 50_000_000;

  /** How long a rank looks for a call in which it can be saved. */
  static final long DEADLINE_NANOS = 2_000_000_000;

  private static final int BOOKMARK = 1;
  private static final int BOOKMARK_AND_STOP = 2;
  private static final int END = 3;
  private static final int PROPOSAL = 4;
  private static final int PROPOSAL_AND_STOP = 5;

  private static final String MIXED = "the program was just beginning to declare its state";

  enum Phase {
    IDLE,
    WANTED,
    DRAINING,
    DRAINED
  }

  /** What the protocol asks of its owner, and tells it. */
  interface Effects {
    /** The rank should come to {@link CutProtocol#attempt} soon. */
    void wanted();

    /**
     * Saves the rank's state and gives the log for its messages, or throws {@link
     * CheckpointDeclinedException}.
     */
    Consumer<Traffic> capture(long number);

    /** The log is complete. */
    void drained(long number);

    void declined(long number, String reason);

    void ended(long number, boolean committed);
  }

  private final Engine engine;
  private final Effects effects;
  private final BitSet bookmarked = new BitSet();
  private Phase phase = Phase.IDLE;
  private long number;
  private boolean stop;
  private volatile CutPolicy policy;
  private long cutNanos;
  private boolean releasing;

  /** The newest checkpoint known to have committed. Bookmarks and ends pass it on. */
  private long committed;

  CutProtocol(Engine engine, Effects effects) {
    this.engine = engine;
    this.effects = effects;
    this.policy = new AnyCallPolicy(engine);
  }

  Phase phase() {
    return phase;
  }

  /** The highest number that this rank has heard of. */
  long number() {
    return number;
  }

  /** Whether the rank has cut for a checkpoint after which the job is to stop. */
  boolean mustStandStill() {
    return stop && hasCut();
  }

  boolean hasCut() {
    return phase == Phase.DRAINING || phase == Phase.DRAINED;
  }

  /** Whether ranks that have not cut may be waiting for this one to go on from its cut. */
  boolean mayHoldOthersUp(long nowNanos) {
    return points() != null && phase == Phase.DRAINING && nowNanos - cutNanos > DEADLINE_NANOS;
  }

  /** Declares the job: from now on the rank cuts only at the point that all ranks agree on. */
  PointAgreement cutAtPointsOnly() {
    PointAgreement agreement = points();
    if (agreement == null) {
      agreement = new PointAgreement(engine);
      policy = agreement;
      if (!bookmarked.isEmpty() && phase == Phase.WANTED) {
        decline(number, MIXED);
      } else if (phase == Phase.WANTED) {
        beginPolicy();
      }
    }
    return agreement;
  }

  /** The policy of a declared job, or null while the rank may cut in any call. */
  @Nullable PointAgreement points() {
    return policy instanceof PointAgreement agreement ? agreement : null;
  }

  /** Whether the rank must not leave the point that it stands at. */
  boolean staysAtPoint() {
    return phase == Phase.WANTED && policy instanceof PointAgreement points && points.mayBeHere();
  }

  private void beginPolicy() {
    long proposal = policy.begin();
    if (proposal != CutPolicy.NO_PROPOSAL) {
      if (committed > 0) {
        // A proposal ends the checkpoint before it, and may overtake rank 0's news of that one.
        broadcast(new Marker(END, committed, committed), false);
      }
      broadcast(new Marker(stop ? PROPOSAL_AND_STOP : PROPOSAL, number, proposal), false);
    }
  }

  /** A request of the supervisor's, which may overtake the news of the checkpoint before it. */
  void request(long wanted, boolean thenStop, long lastCommitted) {
    committed = Math.max(committed, lastCommitted);
    request(wanted, thenStop);
  }

  void request(long wanted, boolean thenStop) {
    if (wanted > number) {
      close();
      number = wanted;
      stop = thenStop;
      phase = Phase.WANTED;
      effects.wanted();
      beginPolicy();
    }
  }

  /** Ends a checkpoint here, and on all other ranks. */
  void end(long ended, boolean wasCommitted) {
    if (wasCommitted) {
      committed = Math.max(committed, ended);
    }
    onEnd(ended);
    broadcast(new Marker(END, ended, committed), false);
  }

  /** Gives a checkpoint up, unless it is over already. */
  void decline(long declined, String reason) {
    if (declined == number && phase != Phase.IDLE) {
      effects.declined(declined, reason);
      end(declined, false);
    }
  }

  /**
   * Cuts, if a cut is wanted and the rank can be saved now. The capture may let go of the engine,
   * so the checkpoint may be over by the time that it fails.
   *
   * @param call the number of the rank's newest call
   * @param inCall whether a thread of the program tries from inside a call, and not the helper
   */
  void attempt(long call, boolean inCall, LongSupplier clock) {
    long wanted = number;
    if (phase == Phase.WANTED && policy.isDue(call, inCall, clock.getAsLong())) {
      try {
        cut(effects.capture(wanted));
        cutNanos = clock.getAsLong();
      } catch (CheckpointDeclinedException e) {
        if (wants(wanted) && !policy.retriesAfter(e, inCall, clock.getAsLong())) {
          decline(wanted, String.valueOf(e.getMessage()));
        }
      }
    }
    String obstacle = wants(wanted) ? policy.obstacle(clock.getAsLong()) : null;
    if (obstacle != null) {
      decline(wanted, obstacle);
    }
  }

  /** Whether the rank has yet to cut for this checkpoint. */
  boolean wants(long checkpoint) {
    return checkpoint == number && phase == Phase.WANTED;
  }

  /** Whether the job is to stop after the checkpoint in hand. */
  boolean stops() {
    return stop;
  }

  private void cut(Consumer<Traffic> log) {
    try {
      engine.listInFlight(log);
    } catch (OutOfMemoryError e) {
      // Listing only copies, so the engine is as it was.
      throw new CheckpointDeclinedException(PendingDecline.reasonOf(e));
    }
    phase = Phase.DRAINING;
    // The bookmarks go first: releasing a channel may send an answer to a handshake.
    broadcast(new Marker(stop ? BOOKMARK_AND_STOP : BOOKMARK, number, committed), true);
    for (int peer = 0; peer < engine.size(); peer++) {
      if (bookmarked.get(peer)) {
        release(peer);
      } else {
        engine.tap(peer, log);
      }
    }
  }

  @Override
  public void onMarker(int peer, Marker marker, long missingFrames) {
    if (marker.kind() == PROPOSAL || marker.kind() == PROPOSAL_AND_STOP) {
      onProposal(peer, marker);
      return;
    }
    committed = Math.max(committed, marker.detail());
    if (marker.kind() == END) {
      onEnd(marker.number());
      return;
    }
    request(marker.number(), marker.kind() == BOOKMARK_AND_STOP);
    if (marker.number() != number || phase == Phase.IDLE) {
      return;
    }
    if (missingFrames != 0) {
      decline(
          number,
          "the count of messages from rank "
              + peer
              + " is off by "
              + missingFrames
              + " frames, which is a fault in Dogear");
      return;
    }
    if (phase == Phase.WANTED && !policy.agreesWith(peer)) {
      decline(number, MIXED);
      return;
    }
    bookmarked.set(peer);
    if (phase == Phase.WANTED) {
      engine.hold(peer);
      return;
    }
    engine.tap(peer, null);
    if (bookmarked.cardinality() == engine.size()) {
      phase = Phase.DRAINED;
      effects.drained(number);
    }
  }

  /** A rank that has not declared yet soon will, since one that proposes has. */
  private void onProposal(int peer, Marker marker) {
    PointAgreement agreement = cutAtPointsOnly();
    request(marker.number(), marker.kind() == PROPOSAL_AND_STOP);
    if (marker.number() == number) {
      agreement.onProposal(peer, marker.detail());
    }
  }

  private void onEnd(long ended) {
    if (ended == number) {
      close();
    } else if (ended > number) {
      close();
      number = ended;
      effects.ended(ended, false);
    }
  }

  private void close() {
    if (phase != Phase.IDLE) {
      phase = Phase.IDLE;
      bookmarked.clear();
      for (int peer = 0; peer < engine.size(); peer++) {
        engine.tap(peer, null);
        release(peer);
      }
      effects.ended(number, committed == number);
    }
  }

  private void release(int peer) {
    releasing = true;
    engine.release(peer);
    releasing = false;
  }

  /** Whether an exception has cut the delivery of held frames short. They can't come again. */
  boolean hasLostFrames() {
    return releasing;
  }

  private void broadcast(Marker marker, boolean toSelfToo) {
    for (int peer = 0; peer < engine.size(); peer++) {
      if (toSelfToo || peer != engine.rank()) {
        engine.mark(peer, marker);
      }
    }
  }
}
