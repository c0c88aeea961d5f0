package io.dogear.messaging.file;

import io.dogear.datatype.plan.PackPlan;
import io.dogear.datatype.plan.PlanVisitor;

/**
 * Where in a file a range of a view lies. A <em>piece</em> is a run of adjacent bytes.
 *
 * @param first the lowest offset, or {@link Long#MAX_VALUE} if the range is empty
 * @param end the offset after the highest
 * @param ascending whether each byte lies after the byte before it, as the standard asks
 */
record Footprint(long first, long end, long bytes, long pieces, boolean ascending) {
  /** Reading this many more bytes takes about as long as another system call. */
  private static final int SMALL_GAP_BYTES = 8192;

  /** Reading this many times the wanted bytes takes about as long as getting them from a rank. */
  private static final int DENSE_SPAN_FACTOR = 3;

  /** Takes a time that grows with the file type's description, and not with the range. */
  static Footprint of(View view, long from, long to) {
    Survey survey = new Survey();
    view.walk(survey, 0, from, to);
    return new Footprint(survey.low, survey.high, to - from, survey.pieces, survey.ascending);
  }

  long bytesPerPiece() {
    return bytes / Math.max(1, pieces);
  }

  /** Whether a read should take the gaps between the pieces along. */
  boolean hasSmallGaps() {
    return ascending && pieces > 1 && (end - first - bytes) / pieces <= SMALL_GAP_BYTES;
  }

  /** Whether the gaps are so small and so few that a read can treat the range as one piece. */
  boolean isDense() {
    return hasSmallGaps() && end - first < DENSE_SPAN_FACTOR * bytes;
  }

  private static final class Survey extends PlanVisitor {
    private long low = Long.MAX_VALUE;
    private long high = Long.MIN_VALUE;
    private long pieces;
    private boolean ascending = true;

    @Override
    public void run(long at, long bytes) {
      add(at, at + bytes, 1);
    }

    @Override
    public void strided(PackPlan body, long at, long stride, long count) {
      Survey one = new Survey();
      body.walk(one, at, 0, body.size());
      long reach = (count - 1) * stride;
      long joins = stride == one.high - one.low ? count - 1 : 0;
      ascending &= one.ascending && (count == 1 || stride >= one.high - one.low);
      add(one.low + Math.min(reach, 0), one.high + Math.max(reach, 0), count * one.pieces - joins);
    }

    private void add(long from, long to, long count) {
      ascending &= from >= high;
      pieces += from == high ? count - 1 : count;
      low = Math.min(low, from);
      high = Math.max(high, to);
    }
  }
}
