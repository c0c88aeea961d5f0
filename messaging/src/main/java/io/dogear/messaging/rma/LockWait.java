package io.dogear.messaging.rma;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;

/**
 * Waits for the locks of a range of ranks.
 *
 * <p>Several locks are first tried all at once. If one is denied, the locks above it are given
 * back, and the rest are taken one by one in rank order. So a rank never waits for a lock while it
 * holds a higher one, and can't deadlock with ranks that also take their locks in order.
 */
final class LockWait extends Synchronization {
  private Verb verb = Verb.LOCK_SHARED;
  private int next;
  private int end;
  private boolean trying;
  private boolean insisted;

  LockWait() {
    super(null);
  }

  LockWait(Window window, boolean exclusive, int first, int end) {
    super(window);
    this.verb = exclusive ? Verb.LOCK_EXCLUSIVE : Verb.LOCK_SHARED;
    this.next = first;
    this.end = end;
    trying = end - first > 1;
    for (int rank = first; rank < end; rank++) {
      window.link(rank).requestLock(trying ? Verb.TRY_SHARED : verb);
    }
  }

  @Override
  boolean step() {
    for (; next < end; next++) {
      WindowLink link = window().link(next);
      if (link.lock == WindowLink.Lock.DENIED && !giveBackHigherLocks()) {
        return false;
      }
      if (link.lock == WindowLink.Lock.NONE) {
        link.requestLock(verb);
        insisted = false;
      }
      if (link.lock != WindowLink.Lock.HELD) {
        return false;
      }
    }
    return true;
  }

  /** Does nothing, and returns false, until every try has its answer. */
  private boolean giveBackHigherLocks() {
    for (int rank = next; rank < end; rank++) {
      if (window().link(rank).lock == WindowLink.Lock.REQUESTED) {
        return false;
      }
    }
    for (int rank = next; rank < end; rank++) {
      WindowLink link = window().link(rank);
      if (link.lock == WindowLink.Lock.HELD) {
        link.signal(Verb.UNLOCK, 0);
      }
      link.lock = WindowLink.Lock.NONE;
    }
    trying = false;
    return true;
  }

  @Override
  public void hurry() {
    if (!advance() && verb == Verb.LOCK_SHARED && !trying && !insisted) {
      insisted = true;
      window().link(next).signal(Verb.INSIST, 0);
    }
  }

  @Override
  int awaitedRank() {
    return next;
  }

  @Override
  String need() {
    return (verb == Verb.LOCK_SHARED ? "a shared" : "the exclusive") + " lock on %s's window";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeInt(verb.code());
    out.writeInt(next);
    out.writeInt(end);
    out.writeBoolean(trying);
    out.writeBoolean(insisted);
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    verb = Verb.read(in);
    next = in.readInt();
    end = in.readInt();
    trying = in.readBoolean();
    insisted = in.readBoolean();
  }
}
