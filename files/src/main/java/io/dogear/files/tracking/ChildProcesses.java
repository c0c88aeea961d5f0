package io.dogear.files.tracking;

import io.dogear.base.failure.Obstacles;
import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.base.failure.RetryLaterException;
import io.dogear.files.jdk.JdkResources;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The program's child processes. A running child can't be saved, so a checkpoint waits for the
 * children that can be expected to end, and is declined for the others.
 */
public final class ChildProcesses {
  /** How long any child is given. The thread that started it may not be waiting for it yet. */
  private static final long YOUNG_NANOS = 1_000_000_000;

  /** How long a child is given if the thread that started it is waiting for it. */
  private static final long AWAITED_NANOS = 8_000_000_000L;

  /** Any child is given this many times as long as the slowest of those that have ended. */
  private static final int SLOWEST_FACTOR = 2;

  private static final String WAY_OUT = "in the program, or in an org.crac Resource";

  private record Child(
      Process process, String place, WeakReference<Thread> starter, long startNanos) {}

  private final List<Child> running = new ArrayList<>();
  private final AtomicLong slowestNanos = new AtomicLong();

  /** Whether a child has started since the last search that found none of its descendants. */
  private boolean mayHaveDaemons;

  ChildProcesses() {}

  /** Notes a child that the calling thread has started. */
  synchronized void started(Process process, String place) {
    forgetEnded();
    mayHaveDaemons = true;
    long start = System.nanoTime();
    running.add(new Child(process, place, new WeakReference<>(Thread.currentThread()), start));
    JdkResources.whenExited(
        process, () -> slowestNanos.accumulateAndGet(System.nanoTime() - start, Math::max));
  }

  private void forgetEnded() {
    running.removeIf(child -> JdkResources.hasExited(child.process));
  }

  /** Whether the calling thread has started a child that is still running. */
  public synchronized boolean hasOwnRunning() {
    return running.stream()
        .anyMatch(
            child ->
                child.starter.refersTo(Thread.currentThread())
                    && !JdkResources.hasExited(child.process));
  }

  /** Describes a running child, if there is one and all of them can be expected to end soon. */
  public synchronized @Nullable String worthWaitingFor() {
    forgetEnded();
    long now = System.nanoTime();
    for (Child child : running) {
      long age = now - child.startNanos;
      if (age > Math.max(YOUNG_NANOS, SLOWEST_FACTOR * slowestNanos.get())
          && (age > AWAITED_NANOS || !isAwaited(child))) {
        return null;
      }
    }
    return running.isEmpty() ? null : describe(running.getFirst());
  }

  /** The most time that {@link #worthWaitingFor} gives to any one child. */
  public long longestWaitNanos() {
    return Math.max(AWAITED_NANOS, SLOWEST_FACTOR * slowestNanos.get());
  }

  private static boolean isAwaited(Child child) {
    Thread starter = child.starter.get();
    return starter != null && JdkResources.waitsForProcess(starter);
  }

  /** Postpones the checkpoint if a child, or a process that a child has left behind, is running. */
  synchronized void check() {
    forgetEnded();
    Obstacles obstacles = new Obstacles();
    running.forEach(child -> obstacles.add(new RetryLaterException(describe(child))));
    obstacles.throwIfAny();
    if (JdkResources.awaitsProcessExit()) {
      throw new RetryLaterException(
          "the program is waiting for another process to end, through onExit()");
    }
    String daemon = mayHaveDaemons ? OrphanedProcesses.describeAny() : null;
    if (daemon != null) {
      throw new RetryAtNextCallException(
          daemon
              + ", which a child process left behind, is running, and a restart would not start it again; start it outside the job, or end it "
              + WAY_OUT);
    }
    mayHaveDaemons = false;
  }

  private static String describe(Child child) {
    String command = child.process.info().command().orElse("?");
    return "child process %d (%s), started by %s, is running; wait for it %s"
        .formatted(child.process.pid(), command, child.place, WAY_OUT);
  }
}
