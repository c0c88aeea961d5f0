package io.dogear.image.jdk.threads;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ForkJoinWorkerThread;
import jdk.internal.access.SharedSecrets;

/** Saves the main thread, and threads that are unstarted, finished, or idle in a pool. */
final class ThreadAdapter extends Adapter {
  private static final int MAIN = 0;
  private static final int UNSTARTED = 1;
  private static final int FINISHED = 2;
  private static final int JVMTI_THREAD_STATE_TERMINATED = 2;
  private static final Set<String> COPIED =
      Set.of(
          "name",
          "pool",
          "interrupted",
          "threadLocalRandomSeed",
          "threadLocalRandomProbe",
          "threadLocalRandomSecondarySeed");

  private final Set<Thread> workers;
  private final List<Runnable> starts;

  ThreadAdapter(Set<Thread> workers, List<Runnable> starts) {
    super("thread/1", Thread.class);
    this.workers = workers;
    this.starts = starts;
  }

  static ThreadGroup mainGroup() {
    return Thread.currentThread().getThreadGroup();
  }

  /** The platform threads that are alive, without the cost of their stacks. */
  static List<Thread> platformThreads() {
    return List.of(SharedSecrets.getJavaLangAccess().getAllThreads());
  }

  @Override
  public void save(Object object, RecordWriter out) {
    Thread thread = (Thread) object;
    if (thread.equals(Thread.currentThread())) {
      out.writeInt(MAIN);
    } else if (thread.isVirtual()
        || (thread instanceof ForkJoinWorkerThread && !workers.contains(thread))) {
      throw new CheckpointDeclinedException(
          "virtual or fork-join thread '" + thread.getName() + "'; keep no reference to it");
    } else if (willStart(thread)) {
      out.writeInt(UNSTARTED);
    } else if (thread.getState() == Thread.State.TERMINATED) {
      out.writeInt(FINISHED);
    } else {
      throw new CheckpointDeclinedException(
          "thread '" + thread.getName() + "', which is not the program's; keep no reference to it");
    }
    out.writeLong(thread.threadId());
    out.writeInt(thread.getPriority());
    out.writeBoolean(thread.isDaemon());
    out.writeLong(ThreadFields.stackBytes(thread));
  }

  /** An idle worker counts even if it has timed out since its pool was surveyed. */
  private boolean willStart(Thread thread) {
    return workers.contains(thread) || thread.getState() == Thread.State.NEW;
  }

  @Override
  @SuppressWarnings("ThreadPriorityCheck") // It is the program's choice.
  public Object create(Class<?> type, RecordReader in) {
    int state = in.readInt();
    long id = in.readLong();
    int priority = in.readInt();
    boolean daemon = in.readBoolean();
    long stackBytes = in.readLong();
    Thread thread =
        state == MAIN ? Thread.currentThread() : new Thread(null, null, "", stackBytes, false);
    thread.setPriority(priority);
    if (state == UNSTARTED) {
      ThreadIds.restoreUnstarted(thread, id);
    } else {
      ThreadIds.restore(thread, id);
    }
    if (state == MAIN) {
      return thread;
    }
    thread.setDaemon(daemon);
    if (state == FINISHED) {
      JdkInternals.set(ThreadFields.holder(thread), "threadStatus", JVMTI_THREAD_STATE_TERMINATED);
    }
    return JdkInternals.transplant(thread, type);
  }

  @Override
  public boolean copies(Field field) {
    return !JdkInternals.isJdks(field.getDeclaringClass()) || COPIED.contains(field.getName());
  }

  @Override
  public void saveContents(Object object, RecordWriter out) {
    Thread thread = (Thread) object;
    out.writeReference(willStart(thread) ? ThreadFields.task(thread) : null, "task");
    Object handler = JdkInternals.get(thread, "uncaughtExceptionHandler");
    out.writeReference(
        handler == null || JdkInternals.isDogears(handler.getClass()) ? null : handler,
        "uncaughtExceptionHandler");
    out.writeReference(JdkInternals.get(thread, "contextClassLoader"), "contextClassLoader");
    if (thread instanceof ForkJoinWorkerThread worker) {
      ForkJoinWorkers.requireRestartable(worker);
      out.writeLong(worker.threadId());
    } else if (!thread.equals(Thread.currentThread())) {
      ThreadLocalAdapter.saveInherited(thread, out);
    }
  }

  @Override
  public void loadContents(Object object, RecordReader in) {
    Object task = in.readReference();
    if (task != null) {
      JdkInternals.set(ThreadFields.holder((Thread) object), "task", task);
    }
    for (String field : new String[] {"uncaughtExceptionHandler", "contextClassLoader"}) {
      Object value = in.readReference();
      if (value != null) {
        JdkInternals.set(object, field, value);
      }
    }
    if (object instanceof ForkJoinWorkerThread worker) {
      long id = in.readLong();
      starts.add(
          () -> {
            ForkJoinWorkers.start(worker);
            ThreadIds.restore(worker, id);
          });
    } else if (!object.equals(Thread.currentThread())) {
      ThreadLocalAdapter.loadInherited((Thread) object, in);
    }
  }
}
