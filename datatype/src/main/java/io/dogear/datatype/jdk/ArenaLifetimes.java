package io.dogear.datatype.jdk;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import jdk.internal.foreign.MemorySessionImpl;
import jdk.internal.foreign.MemorySessionImpl.ResourceList;
import jdk.internal.foreign.MemorySessionImpl.ResourceList.ResourceCleanup;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an arena's memory from being freed while a message's bytes are being moved.
 *
 * <p>A shared arena is acquired for the move. A confined arena cannot be acquired by another
 * thread, such as the helper that moves frames for its owner. So the arena gets a first close
 * action that takes a lock, and such a move holds that lock. Either the move sees that the arena is
 * closed, or the memory is freed after the move.
 *
 * <p>A loan to native code outlasts the call that makes it. Acquiring the arena for so long would
 * make its {@code close} throw. So the first close action, of either kind of arena, waits for the
 * arena's loans to end.
 */
@SuppressWarnings("LockNotBeforeTry") // Whoever holds a lifetime releases it in a finally block.
public final class ArenaLifetimes {
  private static final ReentrantLock FOREIGN_MOVE = new ReentrantLock();
  private static final long ACTIONS =
      UNSAFE.objectFieldOffset(MemorySessionImpl.class, "resourceList");

  /** The lifetime of each loan that has not ended. */
  private static final List<MemorySegment.Scope> LENT = new ArrayList<>();

  private ArenaLifetimes() {}

  /** Whether this class added a close action. In a shared arena, such an action frees nothing. */
  public static boolean isAdded(Object action) {
    return action instanceof AwaitMove;
  }

  /** A confined arena's first close action, as it was before any message used the arena. */
  public static @Nullable Object ownFirstAction(@Nullable Object first) {
    return first instanceof AwaitMove added ? added.displaced : first;
  }

  /** Whether the program can end this lifetime while its memory is still reachable. */
  public static boolean isCloseable(MemorySegment.Scope lifetime) {
    return ((MemorySessionImpl) lifetime).isCloseable();
  }

  /** Prepares an open arena for {@link #tryHold} by any thread. A confined one's owner calls. */
  public static void watch(MemorySegment.Scope lifetime) {
    if (((MemorySessionImpl) lifetime).ownerThread() != null) {
      AwaitMove.putFirst(lifetime);
    }
  }

  /** Keeps the memory allocated until {@link #release}, or returns false if it has been freed. */
  public static boolean tryHold(MemorySegment.Scope lifetime) {
    var session = (MemorySessionImpl) lifetime;
    if (session.isAccessibleBy(Thread.currentThread())) {
      try {
        session.acquire0();
        return true;
      } catch (IllegalStateException closed) {
        return false;
      }
    }
    FOREIGN_MOVE.lock();
    boolean alive = session.isAlive();
    if (!alive) {
      FOREIGN_MOVE.unlock();
    }
    return alive;
  }

  public static void release(MemorySegment.Scope lifetime) {
    var session = (MemorySessionImpl) lifetime;
    if (session.isAccessibleBy(Thread.currentThread())) {
      session.release0();
    } else {
      FOREIGN_MOVE.unlock();
    }
  }

  /** As {@link #tryHold}, until any thread calls {@link #endLoan}. The arena is being watched. */
  public static boolean tryLend(MemorySegment.Scope lifetime) {
    if (!tryHold(lifetime)) {
      return false;
    }
    try {
      var session = (MemorySessionImpl) lifetime;
      // A shared arena runs its newest action first, and may have allocated since the last loan.
      if (session.ownerThread() == null && !AwaitMove.isNewest(lifetime)) {
        session.addOrCleanupIfFail(new AwaitMove(lifetime, null));
      }
      synchronized (LENT) {
        LENT.add(lifetime);
      }
      return true;
    } finally {
      release(lifetime);
    }
  }

  public static void endLoan(MemorySegment.Scope lifetime) {
    synchronized (LENT) {
      LENT.remove(lifetime);
      LENT.notifyAll();
    }
  }

  private static void awaitLoans(MemorySegment.Scope lifetime) {
    boolean interrupted = false;
    synchronized (LENT) {
      while (LENT.contains(lifetime)) {
        try {
          LENT.wait();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private static final class AwaitMove extends ResourceCleanup {
    /** The field of a confined arena's list of close actions that holds the one to run first. */
    private static final long FIRST_ACTION = firstActionField();

    private static final long NEWEST_ACTION = UNSAFE.objectFieldOffset(ResourceList.class, "fst");

    private final MemorySegment.Scope lifetime;
    private final @Nullable ResourceCleanup displaced;

    private AwaitMove(MemorySegment.Scope lifetime, @Nullable ResourceCleanup displaced) {
      this.lifetime = lifetime;
      this.displaced = displaced;
    }

    private static long firstActionField() {
      try (Arena arena = Arena.ofConfined()) {
        Object actions = UNSAFE.getReference(arena.scope(), ACTIONS);
        return UNSAFE.objectFieldOffset(actions.getClass(), "cache");
      }
    }

    static boolean isNewest(MemorySegment.Scope lifetime) {
      Object actions = UNSAFE.getReference(lifetime, ACTIONS);
      return UNSAFE.getReferenceVolatile(actions, NEWEST_ACTION) instanceof AwaitMove;
    }

    static void putFirst(MemorySegment.Scope lifetime) {
      Object actions = UNSAFE.getReference(lifetime, ACTIONS);
      var first = (ResourceCleanup) UNSAFE.getReference(actions, FIRST_ACTION);
      if (!(first instanceof AwaitMove)) {
        UNSAFE.putReference(actions, FIRST_ACTION, new AwaitMove(lifetime, first));
      }
    }

    @Override
    public void cleanup() {
      FOREIGN_MOVE.lock();
      FOREIGN_MOVE.unlock();
      awaitLoans(lifetime);
      if (displaced != null) {
        displaced.cleanup();
      }
    }
  }
}
