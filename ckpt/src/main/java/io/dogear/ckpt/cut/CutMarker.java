package io.dogear.ckpt.cut;

import io.dogear.messaging.engine.Marker;
import java.util.List;

/**
 * A marker of the {@link CutProtocol}. It is never stored.
 *
 * @param number the checkpoint
 * @param detail a point for a proposal or a target, and otherwise the newest checkpoint that the
 *     sender knows to have committed
 * @param stop whether the job is to stop after the checkpoint
 * @param atPoints whether the sender cuts only at its checkpoint points
 */
record CutMarker(Meaning meaning, long number, long detail, boolean stop, boolean atPoints) {
  private static final int STOP = 1 << 8;
  private static final int AT_POINTS = 1 << 9;
  private static final List<Meaning> MEANINGS = List.of(Meaning.values());

  /** What a marker says. The tree is that of all ranks, with rank 0 at its root. */
  enum Meaning {
    /** Along the tree: the checkpoint has begun. */
    REQUEST,
    /** Up the tree: the highest point that any rank of the sender's subtree proposes. */
    PROPOSAL,
    /** Down the tree: the point at which all ranks cut. */
    TARGET,
    /** On each channel that the sender had used at its cut: later frames follow the cut. */
    BOOKMARK,
    /** On a channel that is first used after the sender's cut: all frames follow the cut. */
    LATE_BOOKMARK,
    /** The answer to a {@link #BOOKMARK}: all frames ahead of it have been read. */
    RECEIPT,
    /** Up the tree: every rank of the sender's subtree has cut, and has all its receipts. */
    DELIVERED,
    /** Down the tree: that holds for all ranks, so no frame from before a cut is on its way. */
    DRAINED,
    /** Along the tree: the checkpoint is over. */
    END
  }

  static CutMarker of(Marker marker) {
    int bits = marker.kind();
    return new CutMarker(
        MEANINGS.get(bits % STOP),
        marker.number(),
        marker.detail(),
        (bits & STOP) != 0,
        (bits & AT_POINTS) != 0);
  }

  Marker toMarker() {
    int bits = MEANINGS.indexOf(meaning) | (stop ? STOP : 0) | (atPoints ? AT_POINTS : 0);
    return new Marker(bits, number, detail);
  }
}
