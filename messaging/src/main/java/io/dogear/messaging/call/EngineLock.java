package io.dogear.messaging.call;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A reentrant lock that costs its owner no atomic instruction while no other thread wants it.
 *
 * <p>The owner announces itself in {@code bareDepth} with a plain store, and then reads whether it
 * must take the real lock. A thread that makes this so for good then takes the owner's stack trace,
 * for which the JVM stops the owner: that stands in for the fence that the owner left out.
 */
final class EngineLock {
  private static final long BARE_DEPTH = UNSAFE.objectFieldOffset(EngineLock.class, "bareDepth");

  private final ReentrantLock lock = new ReentrantLock();
  private Thread owner = Thread.currentThread();

  /** How many times the owner has entered without the real lock. */
  @SuppressWarnings("FieldCanBeFinal") // Written through BARE_DEPTH.
  private int bareDepth;

  /** Whether the program has called from another thread. It stays so. */
  private volatile boolean shared;

  private volatile boolean ownerKnowsItIsShared;

  /** Whether a helper thread may come in. Set by a holder of the lock; cleared by the helper. */
  private volatile boolean helped;

  /** The threads other than the owner that have entered, and the id of the last of them. */
  private final Map<Thread, Boolean> others = new WeakHashMap<>();

  private long lastOtherId;

  void own() {
    owner = Thread.currentThread();
  }

  boolean isOwner() {
    return Thread.currentThread() == owner;
  }

  boolean isShared() {
    return shared;
  }

  boolean isHeld() {
    return (isOwner() && bareDepth > 0) || lock.isHeldByCurrentThread();
  }

  void enter() {
    if (isOwner()) {
      int depth = bareDepth;
      UNSAFE.putIntOpaque(this, BARE_DEPTH, depth + 1);
      if (depth > 0 || !(shared || helped || lock.isLocked())) {
        return;
      }
      UNSAFE.putIntRelease(this, BARE_DEPTH, 0);
      lock.lock();
    } else {
      enterAsOther();
    }
  }

  private void enterAsOther() {
    if (!ownerKnowsItIsShared) {
      share();
    }
    lock.lock();
    Thread caller = Thread.currentThread();
    if (caller.threadId() != lastOtherId) {
      lastOtherId = caller.threadId();
      others.put(caller, true);
    }
  }

  /** The owner, and the other threads that have entered. The caller holds the lock. */
  List<Thread> callers() {
    List<Thread> callers = new ArrayList<>(others.keySet());
    callers.add(owner);
    return callers;
  }

  /** Whether a thread is waiting to enter. */
  boolean isAwaitedBy(Thread thread) {
    return lock.hasQueuedThread(thread);
  }

  void exit() {
    if (isOwner() && bareDepth > 0) {
      UNSAFE.putIntRelease(this, BARE_DEPTH, bareDepth - 1);
    } else {
      lock.unlock();
    }
  }

  /** From now on, every thread takes the real lock. The caller is not the owner. */
  private void share() {
    shared = true;
    StackTraceElement[] _ = owner.getStackTrace();
    while (UNSAFE.getIntVolatile(this, BARE_DEPTH) > 0) {
      LockSupport.parkNanos(50_000);
    }
    ownerKnowsItIsShared = true;
  }

  /** Lets a helper in, until it calls {@link #dismissHelper}. The caller holds the lock. */
  void admitHelper() {
    takeRealLock();
    helped = true;
  }

  /** As {@link #admitHelper}, but for the helper itself. The owner may be in a call just now. */
  void inviteHelper() {
    helped = true;
    StackTraceElement[] _ = owner.getStackTrace();
  }

  boolean tryEnterAsHelper() {
    return helped && UNSAFE.getIntVolatile(this, BARE_DEPTH) == 0 && lock.tryLock();
  }

  void dismissHelper() {
    helped = false;
  }

  private void takeRealLock() {
    if (isOwner()) {
      for (int depth = bareDepth; depth > 0; depth--) {
        lock.lock();
      }
      UNSAFE.putIntRelease(this, BARE_DEPTH, 0);
    }
  }

  /** Lets other threads in, if there may be any, and returns what {@link #takeBack} needs. */
  int letGo() {
    if (isOwner() && bareDepth > 0) {
      if (!shared) {
        return 0;
      }
      takeRealLock();
    }
    int holds = lock.getHoldCount();
    for (int i = 0; i < holds; i++) {
      lock.unlock();
    }
    return holds;
  }

  void takeBack(int holds) {
    for (int i = 0; i < holds; i++) {
      lock.lock();
    }
  }
}
