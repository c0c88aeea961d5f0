package io.dogear.image.threads;

import io.dogear.base.failure.RetryLaterException;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.image.jdk.hotspot.PollHooks;
import io.dogear.image.jdk.table.TableCall;
import io.dogear.image.jdk.threads.ThreadFields;
import io.dogear.image.stack.SavedStack;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All of the program's threads in one image, in an order in which they can take their monitors
 * again. A thread that waits on a monitor, or is blocked on it, comes before the monitor's owner.
 */
public final class SavedThreads implements Stateful, TableCall.Source {
  /** A thread's state beside its stack. */
  record Entry(StoppedThread state, boolean holdsMonitors, boolean interrupted, boolean permit) {}

  private final List<SavedStack> stacks;
  private final int mainIndex;
  final List<Entry> entries = new ArrayList<>();

  /** What the clock of the JDK's waits showed. */
  long jdkNanoTime;

  /**
   * A blank record to load threads with these stacks into.
   *
   * @param mainIndex which stack is the main thread's, or -1 if {@code main} has returned
   */
  public SavedThreads(List<SavedStack> stacks, int mainIndex) {
    this.stacks = stacks;
    this.mainIndex = mainIndex;
  }

  static SavedThreads of(List<StoppedThread> stopped, Predicate<Thread> isMain) {
    if (stopped.isEmpty()) {
      throw new RetryLaterException("the program is not running");
    }
    List<StoppedThread> ordered = inLockOrder(stopped);
    int mainIndex =
        IntStream.range(0, ordered.size())
            .filter(i -> isMain.test(ordered.get(i).thread()))
            .findAny()
            .orElse(-1);
    SavedThreads saved =
        new SavedThreads(ordered.stream().map(StoppedThread::stack).toList(), mainIndex);
    for (StoppedThread each : ordered) {
      ThreadControl control = ThreadControl.of(each.thread());
      saved.entries.add(
          new Entry(
              each,
              !each.stack().monitors().isEmpty(),
              control.hasInterrupt(each.released() != null),
              control.hasPermit()));
    }
    saved.jdkNanoTime = PollHooks.jdkNanoTime();
    return saved;
  }

  private static List<StoppedThread> inLockOrder(List<StoppedThread> stopped) {
    IdentityHashMap<Object, Integer> waiters = new IdentityHashMap<>();
    for (StoppedThread each : stopped) {
      if (each.released() != null) {
        waiters.merge(each.released(), 1, Integer::sum);
      }
    }
    List<StoppedThread> ordered = new ArrayList<>();
    for (List<StoppedThread> left = stopped; !left.isEmpty(); ) {
      List<StoppedThread> later = new ArrayList<>();
      for (StoppedThread each : left) {
        if (each.owned().stream().anyMatch(waiters::containsKey)) {
          later.add(each);
        } else {
          ordered.add(each);
          waiters.computeIfPresent(each.released(), (_, count) -> count == 1 ? null : count - 1);
        }
      }
      if (later.size() == left.size()) {
        throw new RetryLaterException(
            "thread '"
                + later.getFirst().thread().getName()
                + "' and others each wait for a monitor that another of them owns");
      }
      left = later;
    }
    return ordered;
  }

  /** The threads. */
  public List<Thread> threads() {
    return entries.stream().map(entry -> entry.state().thread()).toList();
  }

  /** Their stacks, in the same order. */
  public List<SavedStack> stacks() {
    return stacks;
  }

  @Override
  public Stream<TableCall> tableCalls() {
    return stacks.stream().flatMap(stack -> stack.tableCalls().stream());
  }

  /** Which of those is the main thread's, or -1 if {@code main} has returned. */
  public int mainIndex() {
    return mainIndex;
  }

  /** The root that follows the statics in a heap of format 1: the call of its only thread. */
  public Stateful format1Call() {
    return new Stateful() {
      @Override
      public String recordKind() {
        return "saved-call/1";
      }

      @Override
      public void saveRecord(RecordWriter out) {
        throw new UnsupportedOperationException("format 1 is only read");
      }

      @Override
      public void loadRecord(RecordReader in) {
        entries.add(
            new Entry(
                new StoppedThread(
                    Thread.currentThread(), stacks.getFirst(), in.read(Object.class), null),
                false,
                false,
                false));
      }
    };
  }

  @Override
  public String recordKind() {
    return "threads/1";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeLong(jdkNanoTime);
    for (Entry entry : entries) {
      StoppedThread state = entry.state();
      String role = "thread '" + state.thread().getName() + "'";
      state.stack().saveRecord(out);
      out.writeReference(state.thread(), role);
      out.writeReference(state.call(), role + ": its call");
      out.writeReference(state.released(), role + ": its monitor");
      out.writeReference(taskYetToRun(state), role + ": its task");
      out.writeBoolean(entry.holdsMonitors());
      out.writeBoolean(entry.interrupted());
      out.writeBoolean(entry.permit());
    }
  }

  /**
   * The task of a thread that was stopped before {@code Thread.run} had called that task. From the
   * call on, the frames hold all that is still needed of the task.
   */
  private @Nullable Object taskYetToRun(StoppedThread state) {
    boolean isMain = mainIndex >= 0 && state.stack().equals(stacks.get(mainIndex));
    boolean called =
        state.stack().calls().stream()
            .anyMatch(call -> call.site().where().equals("java.lang.Thread.runWith"));
    return isMain || called || state.thread().isVirtual()
        ? null
        : ThreadFields.task(state.thread());
  }

  @Override
  public void loadRecord(RecordReader in) {
    jdkNanoTime = in.readLong();
    for (SavedStack stack : stacks) {
      stack.loadRecord(in);
      StoppedThread state =
          new StoppedThread(in.read(Thread.class), stack, in.readReference(), in.readReference());
      Runnable task = in.readNullable(Runnable.class);
      if (task != null) {
        ThreadFields.setTask(state.thread(), task);
      }
      entries.add(new Entry(state, in.readBoolean(), in.readBoolean(), in.readBoolean()));
    }
  }
}
