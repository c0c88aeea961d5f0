package io.dogear.image.threads;

import io.dogear.image.jdk.frames.JdkPatches;
import io.dogear.image.jdk.hotspot.PollHooks;
import io.dogear.image.jdk.threads.JdkThreads;
import io.dogear.image.jdk.threads.ThreadSavers;
import io.dogear.image.stack.SavedStack;
import io.dogear.image.stack.StackReader;
import io.dogear.image.stack.StackResumer;
import io.dogear.image.stack.StackSize;
import io.dogear.image.stack.code.ReentryCursor;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Starts the threads of an image, and has each enter its saved stack. No thread goes on until all
 * have arrived at their innermost frames and hold their monitors again.
 */
public final class ThreadResumer {
  /** Ends a platform thread's own {@code run}, whose saved copy has just returned. */
  private static final class RunEnded extends Error {
    RunEnded() {
      super(null, null, false, false);
    }
  }

  /** What the threads need from the layers above. */
  public interface Host {
    /** Finishes a call that a thread was saved in, and gives its result, boxed. */
    @Nullable Object finish(Object call);

    /** Runs on one thread as soon as all threads go on, before that thread finishes its call. */
    void resumed();
  }

  private final SavedThreads saved;
  private final StackResumer stacks;
  private final Safepoint safepoint;
  private final AtomicInteger arrived = new AtomicInteger();
  private final IdentityHashMap<Thread, Resumption> undiverted = new IdentityHashMap<>();
  private final List<Resumption> all = new ArrayList<>();

  /** The threads that take monitors, in the order of their turns. */
  private final Queue<Resumption> turns = new ConcurrentLinkedQueue<>();

  private volatile boolean allStarted;

  /** No checkpoint can stop the threads from now until they have been resumed. */
  public ThreadResumer(SavedThreads saved, StackResumer stacks, Supplier<StackReader> reader) {
    this.saved = saved;
    this.stacks = stacks;
    this.safepoint = Safepoint.beginRestore(reader, this::divert);
  }

  /** Makes all that resuming takes, so that a failure comes before any thread has started. */
  public void prepare(Host host) throws Throwable {
    int hookThread = Math.max(0, saved.mainIndex());
    boolean usesJdkWaits = saved.entries.size() > 1 || saved.mainIndex() < 0;
    for (SavedThreads.Entry entry : saved.entries) {
      all.add(new Resumption(entry, host, all.size() == hookThread));
      usesJdkWaits |=
          entry.state().stack().calls().stream()
              .anyMatch(call -> call.site().className().startsWith("java.util.concurrent."));
    }
    saved.entries.clear();
    if (usesJdkWaits) {
      JdkPatches.patchForRestore(saved.jdkNanoTime);
    }
  }

  /**
   * Resumes the threads. If the image has the main thread, the calling thread becomes that thread,
   * and this returns the result of its outermost frame.
   */
  public @Nullable Object resume(ThreadSavers savers) throws Throwable {
    Resumption main = saved.mainIndex() < 0 ? null : all.get(saved.mainIndex());
    List<Resumption> others = all.stream().filter(each -> !each.equals(main)).toList();
    all.stream().filter(each -> each.holdsMonitors).forEach(turns::add);
    if (!others.isEmpty()) {
      others.stream()
          .filter(each -> !each.thread.isVirtual())
          .forEach(each -> undiverted.put(each.thread, each));
      PollHooks.armJdkPolls(Safepoint::poll);
      PollHooks.armProgramPolls();
    }
    for (Resumption each : others) {
      savers.start(each.thread, each::runOrThrow, StackSize.bytesFor(each.stack));
    }
    allStarted = true;
    others.forEach(each -> LockSupport.unpark(each.thread));
    return main == null ? null : main.run();
  }

  private void divert() {
    Resumption own;
    synchronized (undiverted) {
      own = undiverted.remove(Thread.currentThread());
    }
    if (own != null) {
      own.runOrThrow();
      JdkThreads.ignoreUncaughtException();
      throw new RunEnded();
    }
  }

  private void releaseAll() {
    for (Resumption each : all) {
      if (each.interrupted) {
        JdkThreads.interrupt(each.thread);
      }
    }
    all.clear();
    safepoint.end();
  }

  private final class Resumption {
    final Thread thread;
    final SavedStack stack;
    final boolean holdsMonitors;
    final boolean interrupted;
    private final boolean permit;
    private final Host host;
    private final boolean tellsHost;
    private final ReentryCursor cursor;
    private @Nullable Object call;
    private @Nullable Object released;

    Resumption(SavedThreads.Entry entry, Host host, boolean tellsHost) throws Throwable {
      this.thread = entry.state().thread();
      this.stack = entry.state().stack();
      this.call = entry.state().call();
      this.released = entry.state().released();
      this.holdsMonitors = entry.holdsMonitors();
      this.interrupted = entry.interrupted();
      this.permit = entry.permit();
      this.host = host;
      this.tellsHost = tellsHost;
      this.cursor = stacks.prepare(stack, this::arrive);
    }

    void runOrThrow() {
      try {
        Object _ = run();
      } catch (Throwable thrown) {
        throw JdkThreads.rethrow(thrown);
      }
    }

    @SuppressWarnings("WaitNotInLoop")
    @Nullable Object run() throws Throwable {
      while (!allStarted || (holdsMonitors && !equals(turns.peek()))) {
        if (Thread.holdsLock(thread)) {
          // A synchronized run() has taken a monitor that an earlier turn may need.
          thread.wait(1);
        } else {
          LockSupport.parkNanos(1_000_000_000);
        }
      }
      ThreadControl self = ThreadControl.ofCurrentThread();
      self.origin = stack;
      if (permit) {
        self.givePermit();
      }
      self.isPrograms = true;
      try {
        return stacks.run(cursor);
      } finally {
        self.origin = null;
      }
    }

    /** Stands where the thread was stopped. */
    private @Nullable Object arrive() throws Throwable {
      Object savedCall = call;
      Object monitor = released;
      call = null;
      released = null;
      ThreadControl self = ThreadControl.ofCurrentThread();
      self.inHandler = true;
      if (savedCall instanceof ResumableWait wait) {
        // The time runs on while the thread is kept from its monitor.
        wait.start();
      }
      // This thread may stay blocked through later checkpoints, which then need its state.
      StoppedThread state = monitor == null ? null : safepoint.read(self, savedCall, monitor);
      int threads = saved.stacks().size();
      if (holdsMonitors) {
        turns.remove();
        Resumption next = turns.peek();
        LockSupport.unpark(next == null ? null : next.thread);
      }
      if (arrived.incrementAndGet() == threads) {
        releaseAll();
      }
      if (state != null) {
        Safepoint.standStill(self, state);
      } else if (monitor == null) {
        safepoint.awaitEnd(self);
      }
      while (monitor != null && safepoint.isInProgress()) {
        self.waitOn(monitor, 1);
      }
      if (monitor != null) {
        WaitSet.passOnNotifications(monitor, savedCall);
      }
      self.restoreInterrupt();
      self.inHandler = false;
      if (tellsHost) {
        host.resumed();
      }
      return savedCall == null
          ? null
          : savedCall instanceof ResumableWait wait ? wait.finish() : host.finish(savedCall);
    }
  }
}
