package io.dogear.image.threads;

import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The threads that wait on one monitor, and the notifications that they have yet to take, as data.
 * The JVM's own wait set can't be saved, and would lose a notification that comes while a waiter is
 * awake for a checkpoint. All methods are for the monitor's owner.
 *
 * <p>Waiters are numbered as they arrive. A notification is the number of the newest waiter at its
 * time, and any waiter up to that number may take it.
 */
final class WaitSet implements Stateful {
  private static final Map<Key, WaitSet> ALL = new ConcurrentHashMap<>();

  /** The map's own count may read as zero while other entries come and go. */
  private static final AtomicInteger COUNT = new AtomicInteger();

  private final ArrayDeque<Long> notifications = new ArrayDeque<>();
  private @Nullable Object monitor;
  private long arrivals;
  private int waiters;

  /** Counts the wake-ups that Dogear knows of, so that a waiter can tell them from any other. */
  private long wakeUps;

  private static final class Key {
    private final Object monitor;

    Key(Object monitor) {
      this.monitor = monitor;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean equals(@Nullable Object other) {
      return other instanceof Key key && key.monitor == monitor;
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(monitor);
    }
  }

  WaitSet() {}

  private static @Nullable WaitSet find(Object monitor) {
    return COUNT.get() == 0 ? null : ALL.get(new Key(monitor));
  }

  static WaitSet of(Object monitor) {
    WaitSet set = find(monitor);
    if (set == null) {
      set = new WaitSet();
      set.monitor = monitor;
      set.register();
    }
    return set;
  }

  /** Notes that the program has notified up to this many waiters. */
  static void notified(Object monitor, int most) {
    WaitSet set = find(monitor);
    if (set != null) {
      set.wakeUps++;
      for (int i = 0; i < most && set.notifications.size() < set.waiters; i++) {
        set.notifications.add(set.arrivals);
      }
    }
  }

  /** Wakes all waiters, and notifies none. */
  static void wakeAll(Object monitor) {
    notified(monitor, 0);
    monitor.notifyAll();
  }

  /**
   * For a thread that has waited on a monitor in order to stand still. Such a wait may have used up
   * the JVM's notification that was to wake another thread.
   *
   * @param call what the thread was stopped in
   */
  static void passOnNotifications(Object monitor, @Nullable Object call) {
    WaitSet set = find(monitor);
    // Many waiters that each woke all the others would take quadratic time.
    if (!(call instanceof ResumableWait.MonitorWait)
        || (set != null && !set.notifications.isEmpty())) {
      wakeAll(monitor);
    }
  }

  Object monitor() {
    return requireNonNull(monitor);
  }

  long wakeUps() {
    return wakeUps;
  }

  /** Adds a waiter, and returns its number. */
  long join() {
    waiters++;
    return ++arrivals;
  }

  /** Takes the oldest notification that this waiter may have, if there is one. */
  boolean takeNotification(long arrival) {
    for (Iterator<Long> each = notifications.iterator(); each.hasNext(); ) {
      if (each.next() >= arrival) {
        each.remove();
        return true;
      }
    }
    return false;
  }

  void leave() {
    if (--waiters == 0) {
      ALL.remove(new Key(monitor()));
      COUNT.decrementAndGet();
    }
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeReference(monitor, "monitor");
    out.writeLong(arrivals);
    out.writeInt(waiters);
    out.writeInt(notifications.size());
    notifications.forEach(out::writeLong);
  }

  @Override
  public void loadRecord(RecordReader in) {
    monitor = in.read(Object.class);
    arrivals = in.readLong();
    waiters = in.readInt();
    for (int left = in.readCount(); left > 0; left--) {
      notifications.add(in.readLong());
    }
    register();
  }

  private void register() {
    COUNT.incrementAndGet();
    ALL.put(new Key(monitor()), this);
  }
}
