package io.dogear.image.jdk.threads;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;
import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.lang.ref.Cleaner;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Set;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ForkJoinPool;

/**
 * The few parts of pools and timers that belong to one JVM. All the rest is saved field by field.
 */
final class PoolAdapters {
  private PoolAdapters() {}

  static List<Adapter> all() {
    return List.of(
        new CommonPool(),
        new Container(),
        new TimerAdapter(),
        new TimerQueue(),
        new ExecutorPartsAdapter());
  }

  /** Fills this JVM's common pool with the saved pool's work. This JVM's settings stay. */
  private static final class CommonPool extends Adapter {
    private static final Set<String> SETTINGS =
        Set.of("factory", "ueh", "saturate", "container", "keepAlive", "config", "parallelism");

    CommonPool() {
      super("common-pool/1", "java.util.concurrent.ForkJoinPool");
    }

    @Override
    public boolean takes(Object pool) {
      return pool.equals(ForkJoinPool.commonPool());
    }

    @Override
    public Object create(Class<?> type, RecordReader in) {
      ForkJoinPool pool = ForkJoinPool.commonPool();
      if (pool.getPoolSize() > 0 || JdkInternals.get(pool, "delayScheduler") != null) {
        throw new RestartRefusedException(
            "something used the common fork-join pool before the program was restored; resume without Java agents");
      }
      return pool;
    }

    @Override
    public boolean copies(Field field) {
      return !SETTINGS.contains(field.getName());
    }
  }

  /** The JVM's register of a pool's threads. The threads join it again as they start. */
  private static final class Container extends Adapter {
    private static final String TYPE = "jdk.internal.vm.SharedThreadContainer";

    Container() {
      super("thread-container/1", TYPE);
    }

    @Override
    public void save(Object container, RecordWriter out) {
      out.writeString(String.valueOf(JdkInternals.get(container, "name")));
      out.writeBoolean(JdkInternals.get(container, "closed", Boolean.class));
    }

    @Override
    public Object create(Class<?> type, RecordReader in) {
      Object container = requireNonNull(JdkMethods.callStatic(TYPE, "create", in.readString()));
      if (in.readBoolean()) {
        JdkMethods.call(type, "close", container);
      }
      return container;
    }
  }

  /** A timer ends its thread once the timer has been garbage collected. */
  private static final class TimerAdapter extends Adapter {
    TimerAdapter() {
      super("timer/1", "java.util.Timer");
    }

    @Override
    public boolean copies(Field field) {
      return field.getDeclaringClass() != Timer.class || !field.getName().equals("cleanup");
    }

    @Override
    public void loadContents(Object timer, RecordReader in) {
      Object reaper = JdkInternals.allocate(JdkInternals.type("java.util.Timer$ThreadReaper"));
      JdkInternals.set(reaper, "queue", UNSAFE.getReference(timer, offset("queue")));
      JdkInternals.set(reaper, "thread", UNSAFE.getReference(timer, offset("thread")));
      UNSAFE.putReference(
          timer, offset("cleanup"), Cleaner.create().register(timer, (Runnable) reaper));
    }

    private static long offset(String field) {
      return UNSAFE.objectFieldOffset(Timer.class, field);
    }
  }

  /**
   * A timer's tasks are due at times of the wall clock, which runs on while the job is stopped. So
   * a restore puts them off by that much.
   */
  private static final class TimerQueue extends Adapter {
    TimerQueue() {
      super("timer-queue/1", "java.util.TaskQueue");
    }

    @Override
    public boolean copies(Field field) {
      return true;
    }

    @Override
    public void saveContents(Object queue, RecordWriter out) {
      out.writeLong(System.currentTimeMillis());
    }

    @Override
    public void loadContents(Object queue, RecordReader in) {
      // This is negative on a host whose clock is behind, and the tasks keep their delays then too.
      long stoppedMillis = System.currentTimeMillis() - in.readLong();
      long dueOffset = UNSAFE.objectFieldOffset(TimerTask.class, "nextExecutionTime");
      for (TimerTask task : JdkInternals.get(queue, "queue", TimerTask[].class)) {
        if (task != null) {
          long due = UNSAFE.getLong(task, dueOffset);
          UNSAFE.putLong(
              task, dueOffset, due + Math.min(stoppedMillis, Long.MAX_VALUE - Math.max(0, due)));
        }
      }
    }
  }
}
