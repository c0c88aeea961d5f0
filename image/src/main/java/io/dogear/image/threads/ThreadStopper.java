package io.dogear.image.threads;

import io.dogear.base.failure.RetryAfterWaitException;
import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.base.failure.RetryLaterException;
import io.dogear.base.thread.DogearThread;
import io.dogear.image.jdk.frames.JdkPatches;
import io.dogear.image.jdk.hotspot.ObjectMonitors;
import io.dogear.image.jdk.hotspot.PollHooks;
import io.dogear.image.jdk.threads.JdkThreads;
import io.dogear.image.jdk.threads.ThreadRoster;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.stack.StackReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Brings all of the program's threads to one {@link Safepoint}, on the thread that takes the cut.
 */
public final class ThreadStopper {
  /** How long a checkpoint waits for the end of a restore, which many threads make slow. */
  private static final long RESUME_NANOS = 60_000_000_000L;

  private static final long ROUND_NANOS = 300_000;

  /** How long threads get to arrive by themselves, before a step that costs the program time. */
  private static final long ARM_AFTER_NANOS = 5_000_000;

  private static final long RUN_ON_NANOS = 100_000_000;
  private static final int TURNS = 4;
  private static final long LEND_NANOS = 20_000_000;
  private static final long LONG_READ_NANOS = 20_000_000;
  private static final long MAX_READING_NANOS = 10_000_000_000L;
  private static final int MAX_SHOWN_FRAMES = 8;

  private final StackReader reader;
  private final ThreadRoster roster;
  private final ThreadControl self = ThreadControl.ofCurrentThread();
  private final @Nullable StoppedThread own;
  private final Set<Object> beingWoken =
      Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));
  private volatile @Nullable Safepoint safepoint;
  private volatile @Nullable SaverWatchdog watchdog;
  private boolean armed;

  /** Keeps the threads of the last survey reachable. */
  private List<Thread> surveyed = List.of();

  /**
   * Reads the calling thread's stack, if that thread is one of the program's.
   *
   * @param call the record of the call that the thread is in, or null on one of Dogear's threads
   * @throws RetryAtNextCallException if the thread can't be saved in this call
   */
  public ThreadStopper(StackReader reader, ThreadRoster roster, @Nullable Object call) {
    this.roster = roster;
    this.reader = reader;
    if (call != null && !roster.contains(self.thread())) {
      throw new RetryAtNextCallException(
          "the call is made by the JVM's thread '" + self.thread().getName() + "'");
    }
    try {
      this.own = call == null ? null : Safepoint.snapshot(reader, self, call, null, false);
    } catch (RetryAtNextCallException e) {
      throw new RetryAtNextCallException(describe(self.thread(), e.getMessage()));
    }
  }

  /**
   * Stops all other threads. They stand still until {@link #release}, even if this throws.
   *
   * @param patienceNanos how long to go on while no further thread stops
   * @throws RetryLaterException if a thread does not stop in that time
   */
  public SavedThreads stopAll(long patienceNanos) {
    Safepoint begun = Safepoint.begin(() -> reader);
    if (begun == null) {
      throw new RetryAfterWaitException("its threads are still being resumed", RESUME_NANOS);
    }
    safepoint = begun;
    self.inHandler = true;
    try {
      List<StoppedThread> stopped = gather(begun, patienceNanos);
      SavedThreads saved = SavedThreads.of(stopped, roster::isMain);
      watchdog = new SaverWatchdog(stopped, this::letGoBriefly);
      return saved;
    } finally {
      self.restoreInterrupt();
      self.inHandler = false;
    }
  }

  /** From any thread: lets the stopped threads go on. A second call does nothing. */
  public void release() {
    Safepoint ending = safepoint;
    safepoint = null;
    SaverWatchdog watching = watchdog;
    watchdog = null;
    if (watching != null) {
      watching.close();
    }
    if (ending != null) {
      ending.end();
    }
  }

  private List<StoppedThread> gather(Safepoint begun, long patienceNanos) {
    long start = System.nanoTime();
    long progressed = start;
    int mostStopped = 0;
    int allStopped = -1;
    for (int round = 0; ; round++) {
      List<StoppedThread> stopped = new ArrayList<>(own == null ? List.of() : List.of(own));
      List<ThreadControl> running = new ArrayList<>();
      survey(stopped, running, round == 0);
      // A thread may have started another just before it stopped, so two surveys must agree.
      if (running.isEmpty() && stopped.size() == allStopped) {
        PollHooks.disarm();
        return stopped;
      }
      allStopped = running.isEmpty() ? stopped.size() : -1;
      long now = System.nanoTime();
      if (stopped.size() > mostStopped
          || (now - start < MAX_READING_NANOS && isAnyInLongRead(running, now))) {
        mostStopped = Math.max(mostStopped, stopped.size());
        progressed = now;
      } else if (!running.isEmpty() && now - progressed > patienceNanos) {
        throw new RetryLaterException(describeStraggler(running));
      }
      if (!running.isEmpty()) {
        hurry(running, now - start > ARM_AFTER_NANOS || own == null);
        if (armed) {
          unblock(begun, stopped, running, now - progressed);
        }
        pause(Math.min(ROUND_NANOS * (1 + running.size() / 16), LEND_NANOS));
      }
    }
  }

  private static boolean isAnyInLongRead(List<ThreadControl> running, long nowNanos) {
    return running.stream()
        .anyMatch(each -> each.reading && nowNanos - each.readingSinceNanos > LONG_READ_NANOS);
  }

  private void survey(List<StoppedThread> stopped, List<ThreadControl> running, boolean first) {
    surveyed = roster.list();
    for (Thread thread : surveyed) {
      ThreadControl control = ThreadControl.of(thread);
      if (control.equals(self)) {
        continue;
      } else if (first) {
        control.obstacle = null;
        control.runsOnHolding = null;
      }
      control.isPrograms = true;
      // A thread that has been told to run on may do so at any moment.
      StoppedThread state = control.runsOnHolding == null ? control.stopped : null;
      if (state != null) {
        stopped.add(state);
      } else {
        running.add(control);
      }
    }
  }

  /** Sends the threads that have not stopped towards a poll. */
  private void hurry(List<ThreadControl> running, boolean isLate) {
    PollHooks.armJdkPolls(Safepoint::poll);
    for (ThreadControl control : running) {
      Thread.State state = JdkThreads.stateOf(control.thread());
      ResumableWait wait = control.waitingIn;
      boolean waits = state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
      if (control.inHandler) {
        continue;
      } else if (!waits && isLate && !armed) {
        PollHooks.armProgramPolls();
        armed = true;
      } else if (waits && wait == null && isLate) {
        JdkPatches.patchWaits();
      }
      Object monitor = monitorWaitedOn(control);
      if (waits && monitor != null) {
        wake(monitor);
      } else if (waits) {
        control.disturb();
      }
    }
  }

  /** Waking a monitor's waiters takes its lock, which a stopped thread may own. */
  private void wake(Object monitor) {
    if (beingWoken.add(monitor)) {
      DogearThread.start(
          "wake",
          () -> {
            synchronized (monitor) {
              WaitSet.wakeAll(monitor);
            }
            beingWoken.remove(monitor);
          });
    }
  }

  /** Helps the threads that are blocked on a monitor which a stopped thread owns. */
  private void unblock(
      Safepoint begun,
      List<StoppedThread> stopped,
      List<ThreadControl> running,
      long stalledNanos) {
    Predicate<Object> isWanted = monitorsWantedBy(running);
    for (ThreadControl control : running) {
      List<Object> held = control.runsOnHolding;
      if (held != null && held.stream().noneMatch(isWanted)) {
        control.runsOnUntilNanos = System.nanoTime();
      }
    }
    if (stalledNanos < ARM_AFTER_NANOS) {
      return;
    }
    // Lending can't help if the lender itself is kept from a monitor, so it does not get every
    // turn.
    long turn = stalledNanos / RUN_ON_NANOS;
    if (turn > 1 && ownsWhatOthersNeed(running, isWanted)) {
      throw new RetryLaterException(
          describe(self.thread(), "it owns a monitor that other threads need in order to stop"));
    }
    boolean lends = turn % TURNS != 1 && running.stream().allMatch(this::stopsRightAfterEntry);
    for (StoppedThread owner : stopped) {
      ThreadControl control = ThreadControl.of(owner.thread());
      List<Object> wanted = owner.owned().stream().filter(isWanted).toList();
      if (lends) {
        for (Object monitor : wanted) {
          if (running.stream().anyMatch(each -> each.stopped == null)) {
            lend(begun, control, monitor, running);
          }
        }
      } else if (!wanted.isEmpty() && !control.equals(self) && owner.released() == null) {
        control.runsOnUntilNanos = System.nanoTime() + RUN_ON_NANOS;
        control.runsOnHolding = wanted;
        control.disturb();
      }
    }
  }

  /** The thread that takes the cut can't run on, so waiting any longer would be in vain. */
  private boolean ownsWhatOthersNeed(List<ThreadControl> running, Predicate<Object> isWanted) {
    return own != null
        && own.owned().stream().anyMatch(isWanted)
        && running.stream()
            .allMatch(each -> JdkThreads.stateOf(each.thread()) == Thread.State.BLOCKED);
  }

  /** Tests whether one of these threads may need a monitor in order to reach a poll. */
  private static Predicate<Object> monitorsWantedBy(List<ThreadControl> running) {
    Set<Object> waitedOn = Collections.newSetFromMap(new IdentityHashMap<>());
    for (ThreadControl control : running) {
      Thread.State state = JdkThreads.stateOf(control.thread());
      Object monitor = monitorWaitedOn(control);
      if (state == Thread.State.BLOCKED) {
        // The JVM does not tell which monitor that is.
        return ObjectMonitors::mayBeContended;
      } else if (monitor != null && state != Thread.State.RUNNABLE) {
        // A waiter can't even be woken while its monitor is owned.
        waitedOn.add(monitor);
      }
    }
    return waitedOn::contains;
  }

  private static @Nullable Object monitorWaitedOn(ThreadControl control) {
    ResumableWait wait = control.waitingIn;
    return wait != null ? wait.monitor() : JdkThreads.timerMonitor(control.thread());
  }

  /** Whether a thread would do nothing under a monitor that it is lent. */
  private boolean stopsRightAfterEntry(ThreadControl control) {
    if (control.inHandler || JdkThreads.isInterrupted(control.thread())) {
      return false;
    }
    Thread.State state = JdkThreads.stateOf(control.thread());
    ResumableWait wait = control.waitingIn;
    if (wait != null) {
      return wait.monitor() != null && state != Thread.State.RUNNABLE;
    }
    StackTraceElement[] stack = control.thread().getStackTrace();
    return state == Thread.State.BLOCKED
        && stack.length > 0
        && reader.hasPolls(stack[0])
        && JdkThreads.stateOf(control.thread()) == Thread.State.BLOCKED;
  }

  private void lend(
      Safepoint begun, ThreadControl lender, Object monitor, List<ThreadControl> running) {
    // From here on no thread gets past a poll, so what the check finds stays true.
    begun.lent = monitor;
    try {
      if (!JdkThreads.isInterrupted(lender.thread())
          && running.stream()
              .allMatch(each -> each.stopped != null || stopsRightAfterEntry(each))) {
        letGoBriefly(lender, monitor);
      }
    } finally {
      begun.lent = null;
    }
  }

  private void letGoBriefly(ThreadControl lender, Object monitor) {
    if (lender.equals(self)) {
      self.waitOn(monitor, 2);
    } else {
      lender.askedToLend = monitor;
      lender.disturb();
      for (long start = System.nanoTime();
          !lender.lending && System.nanoTime() - start < LEND_NANOS; ) {
        pause(ROUND_NANOS);
      }
      pause(ARM_AFTER_NANOS / 2);
      lender.askedToLend = null;
      while (lender.lending) {
        pause(ROUND_NANOS);
      }
    }
  }

  @SuppressWarnings("ThreadPriorityCheck")
  private void pause(long nanos) {
    for (long start = System.nanoTime(); System.nanoTime() - start < nanos; Thread.yield()) {
      LockSupport.parkNanos(nanos - (System.nanoTime() - start));
    }
    self.disturb();
  }

  /** Names the thread that the others most likely wait for. */
  private static String describeStraggler(List<ThreadControl> running) {
    ThreadControl straggler =
        running.stream()
            .min(
                Comparator.comparing((ThreadControl each) -> each.runsOnHolding != null)
                    .thenComparing(
                        each -> JdkThreads.stateOf(each.thread()) != Thread.State.RUNNABLE))
            .orElseThrow();
    List<StackTraceElement> trace = belowSafepoint(List.of(straggler.thread().getStackTrace()));
    List<String> frames =
        trace.stream()
            .filter(
                frame ->
                    !ClassOrigin.isInProductPackage(frame.getClassName())
                        || frame.getClassName().startsWith("mpi."))
            .map(frame -> frame.toString().replaceFirst("^[^(]*/", ""))
            .toList();
    int own = (int) trace.stream().takeWhile(frame -> frame.getModuleName() != null).count();
    String stack =
        String.join(
            " < ", frames.subList(0, Math.min(frames.size(), Math.max(MAX_SHOWN_FRAMES, own + 2))));
    String obstacle = straggler.obstacle;
    return describe(
            straggler.thread(),
            obstacle != null
                ? obstacle
                : "it stays in native code, in a blocking call or on a lock")
        + ". Its stack is "
        + stack;
  }

  /** Leaves out the frames in which a thread is trying once more to stop. */
  private static List<StackTraceElement> belowSafepoint(List<StackTraceElement> trace) {
    Set<String> stopping = Set.of(Safepoint.class.getName(), PollHooks.type().getName());
    int first = trace.size();
    while (first > 0 && !stopping.contains(trace.get(first - 1).getClassName())) {
      first--;
    }
    return trace.subList(first, trace.size());
  }

  private static String describe(Thread thread, @Nullable String obstacle) {
    String name = thread.getName().isEmpty() ? "#" + thread.threadId() : thread.getName();
    return "thread '" + name + "' can't be saved where it is: " + obstacle;
  }
}
