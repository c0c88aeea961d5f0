package io.dogear.messaging.call;

import io.dogear.base.jdk.JvmThreads;
import io.dogear.base.thread.DogearThread;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinWorkerThread;

/**
 * Tells whether the program's other threads may still do something, such as send the message that
 * this thread waits for. The caller holds the engine.
 */
final class ProgramThreads {
  private final EngineLock lock;
  private final ThreadGroup group;

  /** The threads that are in an MPI call which no other rank can end. */
  private final Set<Thread> stranded = new HashSet<>();

  /** By thread id, the calls that have waited for a while. Any thread may read this. */
  final Map<Long, BlockedCall> blocked = new ConcurrentHashMap<>();

  ProgramThreads(EngineLock lock, ThreadGroup group) {
    this.lock = lock;
    this.group = group;
  }

  /** Notes whether the calling thread waits for something that no other rank can bring about. */
  void setStranded(boolean is) {
    if (is) {
      stranded.add(Thread.currentThread());
    } else {
      stranded.remove(Thread.currentThread());
    }
  }

  /** Whether the other threads that have made MPI calls all wait for another thread. */
  boolean callersAreIdle() {
    return areIdle(lock.callers());
  }

  /** Whether all other threads of the program wait for another thread. */
  boolean allAreIdle() {
    ThreadGroup root = group;
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] all = new Thread[2 * root.activeCount() + 16];
    List<Thread> threads = new ArrayList<>(lock.callers());
    for (Thread thread : Arrays.copyOf(all, root.enumerate(all))) {
      // Virtual threads can't be listed, so a carrier thread stands for one that may be asleep.
      if (JvmThreads.isCarrier(thread)) {
        return false;
      }
      boolean foreign = thread instanceof DogearThread || JvmThreads.awaitsExit(thread);
      if (!foreign
          && (group.parentOf(thread.getThreadGroup()) || thread instanceof ForkJoinWorkerThread)) {
        threads.add(thread);
      }
    }
    return areIdle(threads);
  }

  private boolean areIdle(Collection<Thread> threads) {
    for (Thread thread : threads) {
      if (!thread.equals(Thread.currentThread()) && !stranded.contains(thread) && !isIdle(thread)) {
        return false;
      }
    }
    return true;
  }

  private boolean isIdle(Thread thread) {
    if (thread instanceof ForkJoinWorkerThread worker && worker.getPool().isQuiescent()) {
      return true;
    }
    return switch (thread.getState()) {
      case TERMINATED, BLOCKED -> true;
      case WAITING -> !lock.isAwaitedBy(thread);
      default -> false;
    };
  }
}
