package io.dogear.image.jdk.threads;

import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.image.adapter.Adapter;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;

/** Saves an idle fork-join pool as its settings and its workers. */
final class ForkJoinAdapter extends Adapter {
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

  private final Set<Thread> idle;

  ForkJoinAdapter(Set<Thread> idle) {
    super("fork-join-pool/1", ForkJoinPool.class);
    this.idle = idle;
  }

  static boolean isIdle(ForkJoinPool pool) {
    return pool.isQuiescent() && pool.getDelayedTaskCount() == 0;
  }

  @Override
  public void save(Object object, RecordWriter out) {
    ForkJoinPool pool = (ForkJoinPool) object;
    if (!pool.isTerminated() && !isIdle(pool)) {
      throw new RetryAtNextCallException(
          "a fork-join pool that has tasks; wait for them before the next MPI call");
    }
    out.writeInt(pool.getParallelism());
    out.writeBoolean(pool.isShutdown());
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
  public void saveContents(Object pool, RecordWriter out) {
    List<Thread> own =
        idle.stream()
            .filter(
                thread ->
                    thread instanceof ForkJoinWorkerThread worker && worker.getPool().equals(pool))
            .toList();
    Records.writeAll(out, own, "workers");
  }

  @Override
  public void loadContents(Object pool, RecordReader in) {
    // Each worker joins its pool by itself.
    Records.readAll(in, Thread.class);
  }
}
