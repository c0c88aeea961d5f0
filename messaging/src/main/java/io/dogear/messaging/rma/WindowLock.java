package io.dogear.messaging.rma;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * The lock on this rank's memory in one window, with the ranks that hold it and wait for it.
 *
 * <p>Requests are granted in order, so that ranks which poll under shared locks can't keep a writer
 * out for ever. Order alone would deadlock a correct program, in which a reader holds the lock
 * until a second reader has had it too, and a writer has asked in between. So a reader that has
 * waited for a while <em>insists</em>. From then on readers pass the waiting writers, for as long
 * as one of the readers that held the lock at that moment still keeps the writers out anyway.
 */
final class WindowLock {
  private static final int NOBODY = -1;

  private record Waiter(int rank, boolean exclusive) {}

  private final IntConsumer grant;
  private final ArrayDeque<Waiter> waiters = new ArrayDeque<>(1);
  private final BitSet readers = new BitSet();

  /** The waiting readers that have insisted. */
  private final BitSet insisting = new BitSet();

  /** The readers that have held the lock ever since another reader was let in for insisting. */
  private final BitSet lingering = new BitSet();

  private int writer = NOBODY;

  /** A free lock, which tells each rank that gets it through this function. */
  WindowLock(IntConsumer grant) {
    this.grant = grant;
  }

  /** Grants the lock if it can be had now, and says whether it could. */
  boolean tryAcquire(int rank, boolean exclusive) {
    boolean inTurn = waiters.isEmpty() || (!exclusive && !lingering.isEmpty());
    return inTurn && tryGrant(rank, exclusive);
  }

  /** Grants the lock now or later. */
  void acquire(int rank, boolean exclusive) {
    if (!tryAcquire(rank, exclusive)) {
      waiters.add(new Waiter(rank, exclusive));
    }
  }

  /** Has no effect if the rank has got its shared lock meanwhile. */
  void insist(int rank) {
    if (!readers.get(rank)) {
      insisting.set(rank);
      grantWaiters();
    }
  }

  void release(int rank) {
    writer = writer == rank ? NOBODY : writer;
    readers.clear(rank);
    lingering.clear(rank);
    grantWaiters();
  }

  private void grantWaiters() {
    for (Waiter next; (next = waiters.peek()) != null && tryGrant(next.rank, next.exclusive); ) {
      waiters.remove();
    }
    if (writer == NOBODY && !insisting.isEmpty()) {
      lingering.or(readers);
      waiters.removeIf(waiter -> !waiter.exclusive && tryGrant(waiter.rank, false));
    }
  }

  private boolean tryGrant(int rank, boolean exclusive) {
    if (writer != NOBODY || (exclusive && !readers.isEmpty())) {
      return false;
    } else if (exclusive) {
      writer = rank;
    } else {
      readers.set(rank);
      insisting.clear(rank);
    }
    grant.accept(rank);
    return true;
  }

  void save(RecordWriter out) {
    out.writeInt(writer);
    for (BitSet ranks : List.of(readers, insisting, lingering)) {
      out.writeBytes(ranks.toByteArray());
    }
    out.writeInt(waiters.size());
    for (Waiter waiter : waiters) {
      out.writeInt(waiter.rank);
      out.writeBoolean(waiter.exclusive);
    }
  }

  void load(RecordReader in) {
    writer = in.readInt();
    for (BitSet ranks : List.of(readers, insisting, lingering)) {
      ranks.or(BitSet.valueOf(in.readBytes()));
    }
    for (int left = in.readCount(); left > 0; left--) {
      waiters.add(new Waiter(in.readInt(), in.readBoolean()));
    }
  }
}
