package io.dogear.image.jdk.threads;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.Records;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.lang.reflect.Field;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;

/**
 * Reads the threads and pools of an image of format 1. Such an image has only the main thread's
 * stack. Its pools were idle, so their workers start again from the top.
 */
final class IdlePoolReaders {
  private IdlePoolReaders() {}

  /** Adapters that save nothing. They add to the list what must be started after the restore. */
  static List<Adapter> all(List<Runnable> starts) {
    return List.of(new Threads(starts), new Executor(starts), new WorkQueue(), new ForkJoin());
  }

  private static final class Threads extends Adapter {
    private static final int MAIN = 0;
    private static final int UNSTARTED = 1;
    private static final int FINISHED = 2;
    private static final int TERMINATED_STATUS = 2;
    private static final Set<String> COPIED =
        Set.of(
            "name",
            "pool",
            "interrupted",
            "threadLocalRandomSeed",
            "threadLocalRandomProbe",
            "threadLocalRandomSecondarySeed");

    private final List<Runnable> starts;

    Threads(List<Runnable> starts) {
      super("thread/1");
      this.starts = starts;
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
        JdkInternals.set(ThreadFields.holder(thread), "threadStatus", TERMINATED_STATUS);
      }
      return JdkInternals.transplant(thread, type);
    }

    @Override
    public boolean copies(Field field) {
      return !JdkInternals.isJdks(field.getDeclaringClass()) || COPIED.contains(field.getName());
    }

    @Override
    public void loadContents(Object object, RecordReader in) {
      Runnable task = in.readNullable(Runnable.class);
      if (task != null) {
        ThreadFields.setTask((Thread) object, task);
      }
      for (String field : List.of("uncaughtExceptionHandler", "contextClassLoader")) {
        Object value = in.readReference();
        if (value != null) {
          JdkInternals.set(object, field, value);
        }
      }
      if (object instanceof ForkJoinWorkerThread worker) {
        long id = in.readLong();
        starts.add(() -> start(worker, id));
      } else if (!object.equals(Thread.currentThread())) {
        ThreadLocalAdapter.loadInherited((Thread) object, in);
      }
    }

    /** Adds a restored worker to its pool, as the pool does with a new one. */
    private static void start(ForkJoinWorkerThread worker, long id) {
      ForkJoinPool pool = worker.getPool();
      // The donor must not use up the number in the name of the pool's next worker.
      Object named = JdkInternals.get(pool, "threadIds");
      Thread donor = new ForkJoinWorkerThread(null, pool, false) {};
      JdkInternals.set(pool, "threadIds", named);
      Object queue = JdkInternals.get(donor, "workQueue", Object.class);
      JdkInternals.set(queue, "owner", worker);
      JdkInternals.set(queue, "config", JdkInternals.get(pool, "config", Long.class).intValue());
      JdkInternals.set(worker, "workQueue", queue);
      UNSAFE.getAndAddLong(
          pool,
          UNSAFE.objectFieldOffset(ForkJoinPool.class, "ctl"),
          JdkInternals.get(ForkJoinPool.class, "RC_UNIT", Long.class)
              + JdkInternals.get(ForkJoinPool.class, "TC_UNIT", Long.class));
      worker.start();
      ThreadIds.restore(worker, id);
    }
  }

  private static final class Executor extends Adapter {
    private static final Set<String> MADE_ANEW =
        Set.of("ctl", "mainLock", "workers", "termination", "container", "completedTaskCount");

    private final List<Runnable> starts;

    Executor(List<Runnable> starts) {
      super("executor/1");
      this.starts = starts;
    }

    @Override
    public Object create(Class<?> type, RecordReader in) {
      ThreadPoolExecutor donor =
          new ThreadPoolExecutor(0, 1, 0, TimeUnit.SECONDS, new SynchronousQueue<>());
      if (in.readBoolean()) {
        donor.shutdown();
      }
      JdkInternals.set(donor, "completedTaskCount", in.readLong());
      return JdkInternals.transplant(donor, type);
    }

    @Override
    public boolean copies(Field field) {
      return field.getDeclaringClass() != ThreadPoolExecutor.class
          || !MADE_ANEW.contains(field.getName());
    }

    @Override
    public void loadContents(Object pool, RecordReader in) {
      for (Object next; (next = in.readReference()) != null; ) {
        Object worker = next;
        long id = in.readLong();
        starts.add(() -> start(pool, worker, id));
      }
    }

    private static void start(Object pool, Object worker, long id) {
      Thread thread = JdkInternals.get(worker, "thread", Thread.class);
      Lock lock = JdkInternals.get(pool, "mainLock", Lock.class);
      lock.lock();
      try {
        JdkMethods.call(HashSet.class, "add", JdkInternals.get(pool, "workers"), worker);
        JdkInternals.get(pool, "ctl", AtomicInteger.class).incrementAndGet();
      } finally {
        lock.unlock();
      }
      thread.start();
      ThreadIds.restore(thread, id);
    }
  }

  private static final class WorkQueue extends Adapter {
    WorkQueue() {
      super("work-queue/1");
    }

    @Override
    public Object create(Class<?> type, RecordReader in) {
      // A queue's capacity or, for a queue that has none, its fairness.
      int setting = in.readInt();
      return switch (type.getSimpleName()) {
        case "LinkedBlockingQueue" -> new LinkedBlockingQueue<>(setting);
        case "LinkedBlockingDeque" -> new LinkedBlockingDeque<>(setting);
        case "ArrayBlockingQueue" -> new ArrayBlockingQueue<>(setting);
        case "PriorityBlockingQueue" -> new PriorityBlockingQueue<>();
        case "LinkedTransferQueue" -> new LinkedTransferQueue<>();
        case "SynchronousQueue" -> new SynchronousQueue<>(setting != 0);
        case "DelayedWorkQueue" -> new ScheduledThreadPoolExecutor(0).getQueue();
        default -> throw in.malformed("a " + type.getName() + " is no executor's queue");
      };
    }

    @Override
    public boolean copies(Field field) {
      return field.getName().equals("comparator");
    }
  }

  private static final class ForkJoin extends Adapter {
    private static final Set<String> COPIED =
        Set.of(
            "factory",
            "ueh",
            "saturate",
            "keepAlive",
            "config",
            "poolName",
            "workerNamePrefix",
            "threadIds");

    ForkJoin() {
      super("fork-join-pool/1");
    }

    @Override
    public Object create(Class<?> type, RecordReader in) {
      ForkJoinPool donor = new ForkJoinPool(in.readInt());
      if (in.readBoolean()) {
        donor.shutdown();
      }
      return JdkInternals.transplant(donor, type);
    }

    @Override
    public boolean copies(Field field) {
      return field.getDeclaringClass() != ForkJoinPool.class || COPIED.contains(field.getName());
    }

    @Override
    public void loadContents(Object pool, RecordReader in) {
      // Each worker joins its pool by itself.
      Records.readAll(in, Thread.class);
    }
  }
}
