package io.dogear.ckpt.cut;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.HeldTrafficNeed;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * The policy of a declared job: which of its checkpoint points a rank cuts at. Ranks count their
 * points, and all cut at the same.
 *
 * <p>A rank that hears of a checkpoint proposes the first point that it has not left. The highest
 * proposal of each subtree goes up the tree of ranks, and the highest of all comes down as the
 * target. A rank leaves a point only if it knows of a higher proposal, so none is ever past the
 * target; and it proposes from inside any call, so waiting for its proposal is never waiting for
 * its progress.
 */
final class PointAgreement implements CutPolicy {
  /** How long a rank stands at a point for proposals, or for its sends to leave. */
  static final long STANDING_NANOS = 10_000_000_000L;

  /** How long a rank does without held traffic that it may or may not need. */
  static final long DOUBT_NANOS = 5_000_000_000L;

  /** How often the held traffic is searched, and how long a certain need of it is borne. */
  private static final long SEARCH_NANOS = CutProtocol.BLOCKED_NANOS;

  private static final long NEVER = Long.MIN_VALUE;

  private final Engine engine;
  private final int[] children;

  /** By index, the children that have passed on their subtrees' proposals. */
  private final BitSet proposed = new BitSet();

  /** The number of the point that the rank stands at, or else of the next. */
  private long point = 1;

  /** Null until the rank has had a window. */
  private @Nullable WindowsAtPoints windows;

  private boolean standing;
  private long target;
  private boolean agreed;
  private long waitingSince = NEVER;
  private long searchedAt = NEVER;

  PointAgreement(Engine engine, int[] children) {
    this.engine = engine;
    this.children = children;
  }

  void arrive() {
    if (windows == null && engine.windowHandler() != null) {
      windows = new WindowsAtPoints(engine, point == 1);
    }
    standing = true;
    waitingSince = NEVER;
  }

  void leave() {
    standing = false;
    waitingSince = NEVER;
    point++;
  }

  boolean isStanding() {
    return standing;
  }

  @Override
  public void begin() {
    proposed.clear();
    agreed = false;
    waitingSince = NEVER;
    target = point;
  }

  void onProposal(int child, long proposal) {
    for (int i = 0; i < children.length; i++) {
      if (children[i] == child) {
        proposed.set(i);
      }
    }
    target = Math.max(target, proposal);
  }

  /** Whether {@link #highestProposal} takes in all ranks of this rank's subtree. */
  boolean hasAllProposals() {
    return proposed.nextClearBit(0) == children.length;
  }

  long highestProposal() {
    return target;
  }

  void onTarget(long agreedPoint) {
    target = agreedPoint;
    agreed = true;
  }

  @Override
  public boolean retriesAfter(CheckpointDeclinedException failure, boolean inCall, long nowNanos) {
    return false;
  }

  /** Whether the rank stands at a point that is, or may turn out to be, the target. */
  boolean mayBeHere() {
    return standing && target <= point;
  }

  /** Whether the rank stands at the target, and every message that it sent has left it whole. */
  @Override
  public boolean isDue(long call, boolean inCall, long nowNanos) {
    return inCall
        && mayBeHere()
        && agreed
        && engine.isIdle()
        && (windows == null || windows.areAtRest(point));
  }

  private String whoIsSilent() {
    return hasAllProposals()
        ? "another rank"
        : "rank " + children[proposed.nextClearBit(0)] + ", or a rank that it speaks for,";
  }

  @Override
  public @Nullable String obstacle(long nowNanos) {
    if (!mayBeHere()) {
      return starvation(nowNanos);
    }
    boolean late = waited(nowNanos) > STANDING_NANOS;
    if (!agreed) {
      return late ? whoIsSilent() + " did not say which point it can stop at" : null;
    }
    if (windows != null && engine.isIdle()) {
      return windows.obstacle(point, waited(nowNanos));
    }
    return late || !engine.hasBacklog()
        ? "a request is still pending at the checkpoint point; wait for it before the point"
        : null;
  }

  private @Nullable String starvation(long nowNanos) {
    if (!engine.isHolding() || (searchedAt != NEVER && nowNanos - searchedAt < SEARCH_NANOS)) {
      return null;
    }
    searchedAt = nowNanos;
    HeldTrafficNeed demand = engine.heldTrafficNeed();
    if (demand == HeldTrafficNeed.NONE
        || waited(nowNanos) < (demand == HeldTrafficNeed.CERTAIN ? SEARCH_NANOS : DOUBT_NANOS)) {
      return null;
    }
    return "it can't reach its checkpoint point without a message or a receive that another rank starts only after that rank's own point; all ranks must pass the same number of points";
  }

  private long waited(long nowNanos) {
    if (waitingSince == NEVER) {
      waitingSince = nowNanos;
    }
    return nowNanos - waitingSince;
  }
}
