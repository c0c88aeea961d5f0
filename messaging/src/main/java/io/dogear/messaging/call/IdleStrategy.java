package io.dogear.messaging.call;

import io.dogear.messaging.transport.Transport;

/**
 * How a thread waits for its peers: it spins, then yields, then sleeps for a small share of the
 * time that it has already waited.
 *
 * <p>A yield can give the core away for a whole time slice, to a compiler for instance. For a while
 * after that this thread sleeps instead, since a sleeper gets its core back. The thread first spins
 * for longer than the shortest sleep lasts, or two ranks would keep finding each other asleep.
 */
@SuppressWarnings("ThreadPriorityCheck") // Yielding is only for speed.
final class IdleStrategy {
  private static final int SPINS = 200;
  private static final int YIELDS = 128;
  private static final long YIELD_NANOS = 1_000_000;
  private static final long CROWDED_SPIN_NANOS = 150_000;
  private static final long CROWDED_NANOS = 200_000_000;
  private static final long MAX_PARK_NANOS = 4_000_000;

  private final boolean oversubscribed;
  private final CoreAffinity affinity;

  private long idleSinceNanos;
  private long crowdedUntilNanos = System.nanoTime();

  IdleStrategy(Transport transport) {
    this.oversubscribed = transport.isOversubscribed();
    this.affinity = new CoreAffinity(transport);
  }

  /** Gets ready for long waits while the program sets itself up. */
  void prepare() {
    if (!oversubscribed) {
      affinity.prepare();
    }
  }

  /** How many rounds to spin. With more ranks than cores, that only keeps a peer from running. */
  int spins() {
    return oversubscribed ? 0 : SPINS;
  }

  /** How many rounds of {@link #idleBriefly} make a short wait. */
  int briefRounds() {
    return oversubscribed ? YIELDS : SPINS;
  }

  /** Spins once or, with more ranks than cores, lets another rank run. */
  void idleBriefly() {
    if (oversubscribed) {
      Thread.yield();
    } else {
      Thread.onSpinWait();
    }
  }

  /** Waits a little, for no longer than the limit, after this many rounds with nothing to do. */
  void idle(int rounds, long limitNanos) {
    if (rounds < spins()) {
      Thread.onSpinWait();
    } else {
      giveWay(rounds == spins(), limitNanos);
    }
  }

  private void giveWay(boolean first, long limitNanos) {
    long now = System.nanoTime();
    if (first) {
      idleSinceNanos = now;
      if (!oversubscribed && limitNanos == Long.MAX_VALUE) {
        affinity.leaveSharedCore();
      }
    }
    long waited = now - idleSinceNanos;
    boolean crowded = now - crowdedUntilNanos < 0 && affinity.hasCoreToItself();
    if (crowded && waited < CROWDED_SPIN_NANOS) {
      Thread.onSpinWait();
    } else if (!crowded && waited < YIELD_NANOS) {
      Thread.yield();
      if (System.nanoTime() - now > YIELD_NANOS) {
        crowdedUntilNanos = now + CROWDED_NANOS;
      }
    } else {
      sleep(Math.min(limitNanos, Math.clamp(waited >> 5, 1, MAX_PARK_NANOS)));
    }
  }

  private void sleep(long nanos) {
    // A thread whose interrupt is pending would not park. An MPI call is not interruptible.
    boolean interrupted = Thread.interrupted();
    affinity.park(nanos);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  void yieldIfOversubscribed() {
    if (oversubscribed) {
      Thread.yield();
    }
  }
}
