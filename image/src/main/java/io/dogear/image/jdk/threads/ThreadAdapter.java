package io.dogear.image.jdk.threads;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.lang.reflect.Field;
import java.util.HashSet;
import java.util.Set;

/**
 * Saves the program's {@code Thread} objects. A thread that was running comes back unstarted, and
 * {@link ThreadSavers#start} starts it.
 */
final class ThreadAdapter extends Adapter {
  private static final int MAIN = 0;
  private static final int UNSTARTED = 1;
  private static final int FINISHED = 2;
  private static final int RUNNING = 3;
  private static final int PLATFORM_TERMINATED = 2;
  private static final int VIRTUAL_TERMINATED = 99;
  private static final Set<String> COPIED =
      Set.of(
          "name",
          "interrupted",
          "scopedValueBindings",
          "headStackableScopes",
          "threadLocalRandomSeed",
          "threadLocalRandomProbe",
          "threadLocalRandomSecondarySeed");

  private final ThreadSavers savers;

  /** The virtual threads whose old ids this JVM's own threads have. */
  private final Set<Object> renumbered = new HashSet<>();

  ThreadAdapter(ThreadSavers savers) {
    super("thread/2", Thread.class);
    this.savers = savers;
  }

  @Override
  public void save(Object object, RecordWriter out) {
    Thread thread = (Thread) object;
    out.writeInt(stateOf(thread));
    out.writeBoolean(thread.isVirtual());
    out.writeLong(thread.threadId());
    out.writeInt(thread.getPriority());
    out.writeBoolean(thread.isDaemon());
    out.writeLong(thread.isVirtual() ? 0 : ThreadFields.stackBytes(thread));
  }

  private int stateOf(Thread thread) {
    if (savers.isStopped(thread)) {
      return savers.isMain(thread) ? MAIN : RUNNING;
    } else if (JdkThreads.stateOf(thread) == Thread.State.NEW) {
      return UNSTARTED;
    } else if (ThreadRoster.hasEnded(thread)) {
      return FINISHED;
    }
    throw new CheckpointDeclinedException(
        "thread '" + thread.getName() + "', which is not the program's; keep no reference to it");
  }

  @Override
  @SuppressWarnings("ThreadPriorityCheck") // It is the program's choice.
  public Object create(Class<?> type, RecordReader in) {
    int state = in.readInt();
    boolean virtual = in.readBoolean();
    long id = in.readLong();
    int priority = in.readInt();
    boolean daemon = in.readBoolean();
    long stackBytes = in.readLong();
    Thread thread;
    if (state == MAIN) {
      thread = Thread.currentThread();
    } else if (virtual) {
      thread =
          Thread.ofVirtual().inheritInheritableThreadLocals(false).unstarted(Thread::onSpinWait);
    } else {
      Thread donor = new Thread(null, null, "", stackBytes, false);
      donor.setDaemon(daemon);
      thread = (Thread) JdkInternals.transplant(donor, type);
    }
    thread.setPriority(priority);
    if (state == MAIN || state == FINISHED) {
      ThreadIds.restore(thread, id);
    } else if (state == RUNNING && !virtual) {
      savers.restoredId(thread, id);
    } else {
      ThreadIds.restoreUnstarted(thread, id);
    }
    if (virtual && thread.threadId() != id) {
      renumbered.add(thread);
    }
    if (state == FINISHED && virtual) {
      JdkInternals.set(thread, "state", VIRTUAL_TERMINATED);
    } else if (state == FINISHED) {
      JdkInternals.set(ThreadFields.holder(thread), "threadStatus", PLATFORM_TERMINATED);
    }
    return thread;
  }

  /** A virtual thread's hash code is its id. */
  @Override
  public boolean hasNewHashCode(Object thread) {
    return ((Thread) thread).isVirtual() && renumbered.contains(thread);
  }

  @Override
  public boolean copies(Field field) {
    Class<?> declaring = field.getDeclaringClass();
    return declaring == Thread.class
        ? COPIED.contains(field.getName())
        : !declaring.getName().endsWith("VirtualThread") || !JdkInternals.isJdks(declaring);
  }

  @Override
  public void saveContents(Object object, RecordWriter out) {
    Thread thread = (Thread) object;
    int state = stateOf(thread);
    // A running thread's frames hold its task for as long as they need it. A pool's worker keeps
    // its task all the same, because the search for deadlocks recognises an idle worker by it.
    boolean keepsTask = state == UNSTARTED || JdkServiceThreads.poolWorkerOf(thread) != null;
    out.writeReference(keepsTask ? ThreadFields.task(thread) : null, "task");
    Object handler = JdkInternals.get(thread, "uncaughtExceptionHandler");
    out.writeReference(
        handler == null || JdkInternals.isDogears(handler.getClass()) ? null : handler,
        "uncaughtExceptionHandler");
    out.writeReference(JdkInternals.get(thread, "contextClassLoader"), "contextClassLoader");
    ThreadGroup group = thread.isVirtual() ? null : thread.getThreadGroup();
    out.writeReference(
        group != null && ThreadRoster.isProgramsGroup(group) ? group : null, "group");
    Object container = state == RUNNING ? JdkInternals.get(thread, "container") : null;
    out.writeReference(
        container == null || container.equals(JdkMethods.callStatic(JdkThreads.CONTAINERS, "root"))
            ? null
            : container,
        "container");
    ThreadLocalAdapter.saveInherited(thread, out);
  }

  @Override
  public void loadContents(Object object, RecordReader in) {
    Thread thread = (Thread) object;
    Runnable task = in.readNullable(Runnable.class);
    if (task != null) {
      ThreadFields.setTask(thread, task);
    }
    JdkInternals.set(
        thread, "uncaughtExceptionHandler", in.readNullable(Thread.UncaughtExceptionHandler.class));
    JdkInternals.set(thread, "contextClassLoader", in.readNullable(ClassLoader.class));
    ThreadGroup group = in.readNullable(ThreadGroup.class);
    if (group != null) {
      JdkInternals.set(ThreadFields.holder(thread), "group", group);
    }
    Object container = in.readReference();
    if (container != null) {
      savers.restoredContainer(thread, container);
    }
    ThreadLocalAdapter.loadInherited(thread, in);
  }
}
