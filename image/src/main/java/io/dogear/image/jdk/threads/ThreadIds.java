package io.dogear.image.jdk.threads;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.jdk.JdkInternals;

/**
 * Keeps the ids of threads as they were. A thread's {@code ThreadLocalRandom} depends on its id,
 * and HotSpot knows the owner of a monitor by the id that the owner had when it started.
 *
 * <p>So the threads that a rank starts while it restores itself get ids far above the program's,
 * and the JVM's counter goes back to its saved value just before the program goes on.
 */
public final class ThreadIds {
  private static final long RESERVED_FROM = 1L << 40;
  private static final long COUNTER = counterAddress();

  /** No thread that this JVM has made has an id from this one up to {@link #RESERVED_FROM}. */
  private static long firstUnused = Long.MAX_VALUE;

  private static long highestRestored;

  private ThreadIds() {}

  /** Call it before a rank that will restore an image makes any thread. It links no lambda. */
  public static void reserve() {
    firstUnused = UNSAFE.getAndSetLong(null, COUNTER, RESERVED_FROM);
  }

  /** The id that the next thread will get. */
  public static long next() {
    return UNSAFE.getLongVolatile(null, COUNTER);
  }

  /** Gives the next thread this id, unless it may be in use. */
  public static void continueFrom(long saved) {
    long taken = firstUnused == Long.MAX_VALUE ? next() : firstUnused;
    UNSAFE.putLongVolatile(null, COUNTER, Math.max(saved, Math.max(taken, highestRestored + 1)));
    firstUnused = Long.MAX_VALUE;
  }

  /** Keeps an old id from being given to a new thread. */
  static void reserveRestored(long id) {
    highestRestored = Math.max(highestRestored, id);
  }

  /** Gives its old id to a thread that has started. */
  static void restore(Thread thread, long id) {
    reserveRestored(id);
    JdkInternals.set(thread, "tid", id);
  }

  /** Gives its old id to a thread that has yet to start, unless another would share monitors. */
  static void restoreUnstarted(Thread thread, long id) {
    if (id < RESERVED_FROM && (id >= firstUnused || !isInUse(id))) {
      restore(thread, id);
    }
  }

  private static boolean isInUse(long id) {
    return ThreadRoster.platformThreads().stream().anyMatch(each -> each.threadId() == id);
  }

  /** Reads the field with no method handle, since linking one hashes classes. */
  private static long counterAddress() {
    Class<?> identifiers = JdkInternals.type("java.lang.Thread$ThreadIdentifiers");
    UNSAFE.ensureClassInitialized(identifiers);
    return UNSAFE.getLong(identifiers, UNSAFE.objectFieldOffset(identifiers, "NEXT_TID_OFFSET"));
  }
}
