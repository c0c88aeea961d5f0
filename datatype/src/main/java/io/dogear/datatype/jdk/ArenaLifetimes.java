package io.dogear.datatype.jdk;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.ReentrantLock;
import jdk.internal.foreign.MemorySessionImpl;
import jdk.internal.foreign.MemorySessionImpl.ResourceList.ResourceCleanup;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an arena's memory from being freed while a message's bytes are being moved.
 *
 * <p>A shared arena is acquired for the move. A confined arena cannot be acquired by another
 * thread, such as the helper that moves frames for its owner. So the arena gets a first close
 * action that takes a lock, and such a move holds that lock. Either the move sees that the arena is
 * closed, or the memory is freed after the move.
 */
@SuppressWarnings("LockNotBeforeTry") // Whoever holds a lifetime releases it in a finally block.
public final class ArenaLifetimes {
  private static final ReentrantLock FOREIGN_MOVE = new ReentrantLock();
  private static final long ACTIONS =
      UNSAFE.objectFieldOffset(MemorySessionImpl.class, "resourceList");

  private ArenaLifetimes() {}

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
      AwaitMove.putFirst(UNSAFE.getReference(lifetime, ACTIONS));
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

  private static final class AwaitMove extends ResourceCleanup {
    /** The field of a confined arena's list of close actions that holds the one to run first. */
    private static final long FIRST_ACTION = firstActionField();

    private final @Nullable ResourceCleanup displaced;

    private AwaitMove(@Nullable ResourceCleanup displaced) {
      this.displaced = displaced;
    }

    private static long firstActionField() {
      try (Arena arena = Arena.ofConfined()) {
        Object actions = UNSAFE.getReference(arena.scope(), ACTIONS);
        return UNSAFE.objectFieldOffset(actions.getClass(), "cache");
      }
    }

    static void putFirst(Object actions) {
      var first = (ResourceCleanup) UNSAFE.getReference(actions, FIRST_ACTION);
      if (!(first instanceof AwaitMove)) {
        UNSAFE.putReference(actions, FIRST_ACTION, new AwaitMove(first));
      }
    }

    @Override
    public void cleanup() {
      FOREIGN_MOVE.lock();
      FOREIGN_MOVE.unlock();
      if (displaced != null) {
        displaced.cleanup();
      }
    }
  }
}
