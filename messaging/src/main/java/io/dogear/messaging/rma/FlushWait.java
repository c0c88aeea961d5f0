package io.dogear.messaging.rma;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import java.util.Arrays;

/**
 * Waits until some links have sent, and have had confirmed, all up to given numbers. What other
 * threads issue meanwhile does not prolong the wait.
 */
final class FlushWait extends Synchronization {
  static final String NEED = "%s to complete an access to its window";

  private static final long[] NONE = {};

  /** For each link: its rank, the number that must be sent, and the number to be confirmed. */
  private long[] goals = NONE;

  private int length;
  private int next;

  FlushWait() {
    super(null);
  }

  FlushWait(Window window) {
    super(window);
  }

  /** Also waits until the link's accesses have taken effect at their target. */
  FlushWait remote(WindowLink link) {
    link.beginCompleting();
    return add(link, 0, link.flush());
  }

  /** Also waits until the link's accesses have no more use for their buffers. */
  FlushWait local(WindowLink link) {
    link.beginCompleting();
    return add(link, link.issued(), link.lastFetch());
  }

  FlushWait add(WindowLink link, long sent, long confirmed) {
    if (!link.hasSent(sent) || !link.hasConfirmed(confirmed)) {
      if (length == goals.length) {
        goals = Arrays.copyOf(goals, 2 * length + 3);
      }
      goals[length++] = link.rank;
      goals[length++] = sent;
      goals[length++] = confirmed;
    }
    return this;
  }

  @Override
  boolean step() {
    for (; next < length; next += 3) {
      WindowLink link = window().link((int) goals[next]);
      if (!link.hasSent(goals[next + 1]) || !link.hasConfirmed(goals[next + 2])) {
        return false;
      }
    }
    return true;
  }

  boolean isOver() {
    return next == length;
  }

  @Override
  boolean reportsAccesses() {
    return true;
  }

  @Override
  int awaitedRank() {
    return (int) goals[next];
  }

  @Override
  String need() {
    return NEED;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeInt((length - next) / 3);
    for (int i = next; i < length; i++) {
      out.writeLong(goals[i]);
    }
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    length = 3 * in.readCount();
    goals = new long[length];
    Arrays.setAll(goals, _ -> in.readLong());
  }
}
