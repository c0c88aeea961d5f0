package io.dogear.ckpt.cut;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.ckpt.cut.CutMarker.Meaning;
import io.dogear.messaging.collective.algorithm.BinomialTree;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Marker;
import io.dogear.messaging.engine.Traffic;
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
 * <p>A transport may write a large frame straight into a receive's buffer. It begins no such write
 * in the phase WANTED, and the cut waits for the end of one that has begun.
 *
 * <p>A rank sends markers only on the channels that it has used, and to its neighbours in a
 * binomial tree of all ranks. A channel that it first uses after its cut begins with a late
 * bookmark, so the rule holds there too. But a receiver can't know who has sent to it, and so can't
 * tell when it has all bookmarks. So each bookmark is answered with a receipt, the senders report
 * up the tree when they have all receipts, and the root then ends the drain. {@link CutMarker}
 * lists the markers.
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

  private static final int NOBODY = -1;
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

    void declined(long number, DeclineReason reason);

    void ended(long number, boolean committed);
  }

  private final Engine engine;
  private final Effects effects;
  private final int parent;
  private final int[] children;
  private Phase phase = Phase.IDLE;
  private long number;
  private boolean stop;
  private volatile CutPolicy policy;
  private long cutNanos;
  private boolean releasing;

  /** Whether the neighbours in the tree have been told of the checkpoint in hand. */
  private boolean announced;

  private boolean anyBookmark;

  /** How many receipts and children's reports are missing. It can't reach 0 before the cut. */
  private long undelivered;

  /** The newest checkpoint known to have committed. Markers pass it on. */
  private long committed;

  // The newest checkpoints whose end this rank has heard of, and has passed on.
  private long endHeard;
  private long endPassedOn;

  /** The newest checkpoint of which a marker has had only part of its effect. */
  private long spoilt;

  private @Nullable OutOfMemoryError spoiltBy;

  CutProtocol(Engine engine, Effects effects) {
    this.engine = engine;
    this.effects = effects;
    this.policy = new AnyCallPolicy(engine);
    BinomialTree tree = BinomialTree.ofWorld(engine.rank(), engine.size());
    this.parent = tree.isRoot() ? NOBODY : tree.parentRank();
    this.children = tree.childRanks();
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
      agreement = new PointAgreement(engine, children);
      policy = agreement;
      if (anyBookmark && phase == Phase.WANTED) {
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
    policy.begin();
    if (policy instanceof PointAgreement agreement) {
      announce(NOBODY);
      propose(agreement);
    }
  }

  /** A request goes ahead of the checkpoint's other markers to a neighbour who may not know. */
  private void announce(int informant) {
    tellNeighbours(marker(Meaning.REQUEST, committed), informant);
    announced = true;
  }

  private void propose(PointAgreement agreement) {
    if (!agreement.hasAllProposals()) {
      return;
    } else if (parent == NOBODY) {
      agree(agreement, agreement.highestProposal());
    } else {
      engine.mark(parent, marker(Meaning.PROPOSAL, agreement.highestProposal()));
    }
  }

  private void agree(PointAgreement agreement, long target) {
    tellNeighbours(marker(Meaning.TARGET, target), parent);
    agreement.onTarget(target);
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
      engine.allowReceivesInPlace(false);
      announced = false;
      anyBookmark = false;
      undelivered = children.length + 1L;
      effects.wanted();
      beginPolicy();
    }
  }

  /** Ends a checkpoint here, and on all other ranks. */
  void end(long ended, boolean wasCommitted) {
    if (wasCommitted) {
      committed = Math.max(committed, ended);
    }
    onEnd(ended, NOBODY);
  }

  /**
   * Takes part in no more checkpoints. The ranks below this one in the tree could hear of no end
   * any more, so they are told that all checkpoints have ended.
   */
  void leave() {
    onEnd(LAST, parent);
  }

  /** Deals with an end that a full heap kept from being passed on. */
  void retryEnd() {
    if (endHeard > endPassedOn) {
      onEnd(endHeard, NOBODY);
    }
  }

  /** Gives a checkpoint up, unless it is over already. */
  void decline(long declined, String reason) {
    decline(declined, DeclineReason.other(reason));
  }

  void decline(long declined, DeclineReason reason) {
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
    if (phase == Phase.WANTED
        && !engine.isReceivingInPlace()
        && policy.isDue(call, inCall, clock.getAsLong())) {
      try {
        cut(effects.capture(wanted));
        cutNanos = clock.getAsLong();
      } catch (CheckpointDeclinedException e) {
        if (wants(wanted) && !policy.retriesAfter(e, inCall, clock.getAsLong())) {
          decline(wanted, DeclineReason.of(e));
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
      throw DeclineReason.of(e).toException();
    }
    phase = Phase.DRAINING;
    engine.allowReceivesInPlace(true);
    // With a channel to itself, the rank always has a receipt to wait for, and never drains in
    // here.
    engine.mark(engine.rank(), marker(Meaning.REQUEST, committed));
    if (!announced) {
      announce(NOBODY);
    }
    // The bookmarks go first: releasing a channel may send an answer to a handshake.
    int bookmarks =
        engine.markAll(
            marker(Meaning.BOOKMARK, committed), marker(Meaning.LATE_BOOKMARK, committed));
    undelivered += bookmarks - 1;
    engine.tapAllButHeld(log);
    releaseAll();
  }

  @Override
  public void onMarker(int peer, Marker marker, long missingFrames) {
    try {
      handle(peer, CutMarker.of(marker), missingFrames);
    } catch (OutOfMemoryError e) {
      // Nobody waits for a late bookmark, so nothing else would show that one was lost.
      if (marker.number() > spoilt) {
        spoilt = marker.number();
        spoiltBy = e;
      }
      throw e;
    }
  }

  private void handle(int peer, CutMarker marker, long missingFrames) {
    Meaning meaning = marker.meaning();
    if (meaning != Meaning.PROPOSAL && meaning != Meaning.TARGET) {
      committed = Math.max(committed, marker.detail());
    }
    if (meaning == Meaning.END) {
      onEnd(marker.number(), peer);
      return;
    }
    if (meaning == Meaning.REQUEST && marker.atPoints()) {
      // A rank that has not declared yet soon will, since the sender has.
      PointAgreement _ = cutAtPointsOnly();
    }
    if (meaning == Meaning.REQUEST
        || meaning == Meaning.BOOKMARK
        || meaning == Meaning.LATE_BOOKMARK) {
      request(marker.number(), marker.stop());
    }
    if (marker.number() != number || phase == Phase.IDLE) {
      return;
    }
    if (missingFrames != 0) {
      decline(
          number,
          "the count of messages from rank %d is off by %d frames, which is a fault in Dogear"
              .formatted(peer, missingFrames));
      return;
    }
    if (!announced) {
      announce(peer);
    }
    switch (meaning) {
      case PROPOSAL, TARGET -> onPoint(peer, marker);
      case BOOKMARK, LATE_BOOKMARK -> onBookmark(peer, marker);
      case RECEIPT, DELIVERED -> onDelivered();
      case DRAINED -> onDrained();
      case REQUEST, END -> {}
    }
  }

  private void onPoint(int peer, CutMarker marker) {
    if (phase != Phase.WANTED || !(policy instanceof PointAgreement agreement)) {
      return;
    } else if (marker.meaning() == Meaning.TARGET) {
      agree(agreement, marker.detail());
    } else {
      agreement.onProposal(peer, marker.detail());
      propose(agreement);
    }
  }

  private void onBookmark(int peer, CutMarker marker) {
    if (phase != Phase.WANTED) {
      engine.tap(peer, null);
    } else if (marker.atPoints() == (points() != null)) {
      anyBookmark = true;
      engine.hold(peer);
    } else {
      decline(number, MIXED);
      return;
    }
    if (marker.meaning() == Meaning.BOOKMARK) {
      engine.mark(peer, marker(Meaning.RECEIPT, committed));
    }
  }

  private void onDelivered() {
    if (--undelivered != 0) {
      return;
    } else if (parent == NOBODY) {
      onDrained();
    } else {
      engine.mark(parent, marker(Meaning.DELIVERED, committed));
    }
  }

  private void onDrained() {
    if (spoilt >= number) {
      decline(number, DeclineReason.of(requireNonNull(spoiltBy)));
      return;
    }
    tellNeighbours(marker(Meaning.DRAINED, committed), parent);
    engine.tapAllButHeld(null);
    phase = Phase.DRAINED;
    effects.drained(number);
  }

  /** The neighbours are told first, so that a failure here leaves no other rank waiting. */
  private void onEnd(long ended, int informant) {
    endHeard = Math.max(endHeard, ended);
    if (ended > endPassedOn) {
      tellNeighbours(
          new CutMarker(Meaning.END, ended, committed, false, false).toMarker(), informant);
      endPassedOn = ended;
    }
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
      engine.allowReceivesInPlace(true);
      engine.tapAllButHeld(null);
      releaseAll();
      effects.ended(number, committed == number);
    }
  }

  private void releaseAll() {
    releasing = true;
    engine.releaseAll();
    releasing = false;
  }

  /** Whether an exception has cut the delivery of held frames short. They can't come again. */
  boolean hasLostFrames() {
    return releasing;
  }

  private Marker marker(Meaning meaning, long detail) {
    return new CutMarker(meaning, number, detail, stop, points() != null).toMarker();
  }

  private void tellNeighbours(Marker marker, int except) {
    if (parent != NOBODY && parent != except) {
      engine.mark(parent, marker);
    }
    for (int child : children) {
      if (child != except) {
        engine.mark(child, marker);
      }
    }
  }
}
