package io.dogear.messaging.call;

import io.dogear.base.jdk.AsymmetricFence;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A reentrant lock that is biased towards its owner, the program's main thread. The owner pays for
 * no fence or atomic instruction while no other thread wants the lock.
 *
 * <p>The owner stores its {@code biasedDepth}, and then reads whether it must take the real lock.
 * Another thread first makes that so, by setting {@code shared} or {@code helpers}, and then reads
 * {@code biasedDepth}. Only that other thread pays for a fence, by an {@link AsymmetricFence},
 * whose comment states what this needs from HotSpot. {@code EngineLockStressTest} checks both races
 * with jcstress.
 *
 * <p>The Java memory model offers nothing as fast. A fence in every call would wait for the last
 * frame's stores to reach a cache line that the receiver is polling, which slows a stream of small
 * messages. And the owner cannot be asked to hand the lock over, since it may compute for an hour
 * before its next call.
 *
 * <p>A helper is a thread of Dogear's that moves frames while the program computes. There are two,
 * and each is named by a bit.
 */
final class EngineLock {
  /** The helper that moves frames during a checkpoint. */
  static final int CHECKPOINTS = 1;

  /** The helper that serves one-sided windows. */
  static final int WINDOWS = 2;

  private final ReentrantLock lock = new ReentrantLock();
  private Thread owner = Thread.currentThread();

  /** How many times the owner has entered without the real lock. Only the owner writes it. */
  private final AtomicInteger biasedDepth = new AtomicInteger();

  /** Whether the program has called from another thread. It is never cleared. */
  private volatile boolean shared;

  private volatile boolean ownerKnowsItIsShared;

  /** The helpers that may come in. Only a helper itself clears its bit. */
  private volatile int helpers;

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

  /** Whether some thread holds the real lock, as the helper does while it moves frames. */
  boolean isLocked() {
    return lock.isLocked();
  }

  boolean isHeld() {
    return (isOwner() && biasedDepth.getPlain() > 0) || lock.isHeldByCurrentThread();
  }

  void enter() {
    if (isOwner()) {
      int depth = biasedDepth.getPlain();
      biasedDepth.setOpaque(depth + 1);
      if (depth > 0 || !(shared || helpers != 0 || lock.isLocked())) {
        return;
      }
      biasedDepth.setRelease(0);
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

  /** Whether any thread is waiting to enter. */
  boolean isAwaited() {
    return lock.hasQueuedThreads();
  }

  /** Whether a thread is waiting to enter. */
  boolean isAwaitedBy(Thread thread) {
    return lock.hasQueuedThread(thread);
  }

  void exit() {
    if (isOwner() && biasedDepth.getPlain() > 0) {
      biasedDepth.setRelease(biasedDepth.getPlain() - 1);
    } else {
      lock.unlock();
    }
  }

  /** From now on, every thread takes the real lock. The caller is not the owner. */
  private void share() {
    shared = true;
    AsymmetricFence.impose(owner);
    while (biasedDepth.get() > 0) {
      LockSupport.parkNanos(50_000);
    }
    ownerKnowsItIsShared = true;
  }

  /** Lets a helper in, until it calls {@link #dismissHelper}. The caller holds the lock. */
  void admitHelper(int helper) {
    takeRealLock();
    setAdmitted(helper, true);
  }

  /**
   * As {@link #admitHelper}, but called by the helper itself, before it tries to enter. The owner
   * may be in a call just now.
   */
  void inviteHelper(int helper) {
    setAdmitted(helper, true);
    AsymmetricFence.impose(owner);
  }

  boolean isAdmitted(int helper) {
    return (helpers & helper) != 0;
  }

  boolean tryEnterAsHelper(int helper) {
    return isAdmitted(helper) && biasedDepth.get() == 0 && lock.tryLock();
  }

  void dismissHelper(int helper) {
    setAdmitted(helper, false);
  }

  private synchronized void setAdmitted(int helper, boolean admitted) {
    helpers = admitted ? helpers | helper : helpers & ~helper;
  }

  private void takeRealLock() {
    if (isOwner()) {
      for (int depth = biasedDepth.getPlain(); depth > 0; depth--) {
        lock.lock();
      }
      biasedDepth.setRelease(0);
    }
  }

  /** Lets other threads in, if there may be any, and returns what {@link #takeBack} needs. */
  int letGo() {
    if (isOwner() && biasedDepth.getPlain() > 0) {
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

  /** As {@link #letGo}, even if no other thread has called so far. */
  int letGoFully() {
    takeRealLock();
    return letGo();
  }

  void takeBack(int holds) {
    for (int i = 0; i < holds; i++) {
      lock.lock();
    }
  }
}
