package io.dogear.image.jdk.threads;

import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.lang.reflect.Field;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;

/** Saves an idle executor as its settings and its threads, and gives it new locks and counters. */
final class ExecutorAdapter extends Adapter {
  private static final Set<String> MADE_ANEW =
      Set.of("ctl", "mainLock", "workers", "termination", "container", "completedTaskCount");

  private final Map<Thread, ThreadPoolExecutor> workers;
  private final List<Runnable> starts;

  ExecutorAdapter(Map<Thread, ThreadPoolExecutor> workers, List<Runnable> starts) {
    super("executor/1", ThreadPoolExecutor.class);
    this.workers = workers;
    this.starts = starts;
  }

  /** A cancelled task may sit in a scheduler's queue until it is due. */
  static boolean isIdle(ThreadPoolExecutor pool) {
    return pool.getQueue().stream()
            .allMatch(task -> task instanceof Future<?> future && future.isCancelled())
        && pool.getActiveCount() == 0
        && !pool.isTerminating();
  }

  @Override
  public void save(Object object, RecordWriter out) {
    ThreadPoolExecutor pool = (ThreadPoolExecutor) object;
    if (!isIdle(pool)) {
      throw new RetryAtNextCallException(
          "an executor that has tasks; wait for them before the next MPI call");
    }
    out.writeBoolean(pool.isShutdown());
    out.writeLong(pool.getCompletedTaskCount());
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    // The saved pool, which may be of a subclass, takes over the locks and counters of a new one.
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
  public void saveContents(Object pool, RecordWriter out) {
    workers.forEach(
        (thread, owner) -> {
          if (owner.equals(pool)) {
            out.writeReference(ThreadFields.task(thread), "workers");
            out.writeLong(thread.threadId());
          }
        });
    out.writeReference(null, "workers");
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
