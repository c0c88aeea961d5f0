package io.dogear.datatype;

import io.dogear.base.jdk.JdkInternals;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.ReentrantLock;
import jdk.internal.foreign.MemorySessionImpl;
import jdk.internal.foreign.MemorySessionImpl.ResourceList.ResourceCleanup;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an arena's memory from being freed in the middle of a move.
 *
 * <p>A shared arena is acquired for the move. A confined one cannot be, when another thread moves
 * it on its owner's behalf. So its first close action takes a lock that such a move holds: either
 * the move sees that the arena is closed, or the memory is freed after the move.
 */
@SuppressWarnings("LockNotBeforeTry") // Whoever holds a lifetime releases it in a finally block.
public final class ArenaLifetimes {
  private static final ReentrantLock FOREIGN_MOVE = new ReentrantLock();
  private static final long ACTIONS =
      JdkInternals.UNSAFE.objectFieldOffset(MemorySessionImpl.class, "resourceList");

  private ArenaLifetimes() {}

  /** A confined arena's first close action, as it was before any message used the arena. */
  public static @Nullable Object ownFirstAction(@Nullable Object first) {
    return first instanceof AwaitMove added ? added.displaced : first;
  }

  /** The segment's lifetime, or null if it lasts as long as the segment is reachable. */
  static @Nullable MemorySessionImpl watch(MemorySegment segment) {
    var session = (MemorySessionImpl) segment.scope();
    if (!session.isCloseable()) {
      return null;
    }
    if (!session.isAlive()) {
      throw closed(segment);
    }
    if (!session.isAccessibleBy(Thread.currentThread())) {
      throw BufferKinds.refusal(segment, "is confined to another thread");
    }
    if (session.ownerThread() != null) {
      AwaitMove.putFirst(JdkInternals.UNSAFE.getReference(session, ACTIONS));
    }
    return session;
  }

  static void hold(MemorySessionImpl session, @Nullable Object buffer) {
    if (isForeign(session)) {
      FOREIGN_MOVE.lock();
      if (!session.isAlive()) {
        FOREIGN_MOVE.unlock();
        throw closed(buffer);
      }
    } else {
      try {
        session.acquire0();
      } catch (IllegalStateException e) {
        throw closed(buffer);
      }
    }
  }

  static void release(MemorySessionImpl session) {
    if (isForeign(session)) {
      FOREIGN_MOVE.unlock();
    } else {
      session.release0();
    }
  }

  private static boolean isForeign(MemorySessionImpl session) {
    return !session.isAccessibleBy(Thread.currentThread());
  }

  private static DatatypeException closed(@Nullable Object buffer) {
    return BufferKinds.refusal(buffer, "belongs to an arena that is closed");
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
        Object actions = JdkInternals.UNSAFE.getReference(arena.scope(), ACTIONS);
        return JdkInternals.UNSAFE.objectFieldOffset(actions.getClass(), "cache");
      }
    }

    static void putFirst(Object actions) {
      var first = (ResourceCleanup) JdkInternals.UNSAFE.getReference(actions, FIRST_ACTION);
      if (!(first instanceof AwaitMove)) {
        JdkInternals.UNSAFE.putReference(actions, FIRST_ACTION, new AwaitMove(first));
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
