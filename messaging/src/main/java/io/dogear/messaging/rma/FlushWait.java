package io.dogear.messaging.rma;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.MpiErrorException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Waits until some links have sent, and have had confirmed, all up to given numbers. What other
 * threads issue meanwhile does not prolong the wait.
 */
final class FlushWait extends Synchronization {
  static final String NEED = "%s to complete an access to its window";

  private static final long[] NONE = {};

  private static final int GOAL_LENGTH = 4;

  /**
   * For each link: its rank, the number that must be sent, the number to be confirmed, and the last
   * number that the call completes, or 0.
   */
  private long[] goals = NONE;

  private int length;
  private int next;

  FlushWait() {
    super(null);
  }

  FlushWait(Window window) {
    super(window);
  }

  /** Also waits until the link's accesses have taken effect at their target, and completes them. */
  FlushWait remote(WindowLink link) {
    return complete(link, 0, link.flush());
  }

  /**
   * Also waits until the link's accesses have no more use for their buffers, and completes them.
   */
  FlushWait local(WindowLink link) {
    return complete(link, link.issued(), link.lastFetch());
  }

  private FlushWait complete(WindowLink link, long sent, long confirmed) {
    link.hasOpenFetch = false;
    return addGoal(link, sent, confirmed, link.issued());
  }

  /** Also waits for these numbers, but completes no access and so reports no failure. */
  FlushWait add(WindowLink link, long sent, long confirmed) {
    boolean reached = link.hasSent(sent) && link.hasConfirmed(confirmed);
    return reached ? this : addGoal(link, sent, confirmed, 0);
  }

  private FlushWait addGoal(WindowLink link, long sent, long confirmed, long completed) {
    if (length == goals.length) {
      goals = Arrays.copyOf(goals, 2 * length + GOAL_LENGTH);
    }
    goals[length++] = link.rank;
    goals[length++] = sent;
    goals[length++] = confirmed;
    goals[length++] = completed;
    return this;
  }

  @Override
  boolean step() {
    for (; next < length; next += GOAL_LENGTH) {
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
  @Nullable MpiErrorException completeAccesses() {
    MpiErrorException first = null;
    for (int at = 0; at < length; at += GOAL_LENGTH) {
      if (goals[at + 3] > 0) {
        MpiErrorException failure = window().link((int) goals[at]).onCompleted(goals[at + 3]);
        first = first == null ? failure : first;
      }
    }
    return first;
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
    out.writeInt(length / GOAL_LENGTH);
    for (int i = 0; i < length; i++) {
      out.writeLong(goals[i]);
    }
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    length = GOAL_LENGTH * in.readCount();
    goals = new long[length];
    Arrays.setAll(goals, _ -> in.readLong());
  }
}
