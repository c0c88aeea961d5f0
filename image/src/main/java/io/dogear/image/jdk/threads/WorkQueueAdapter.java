package io.dogear.image.jdk.threads;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import java.lang.reflect.Field;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;

/** Makes an idle executor's empty queue anew, since a copy would hold its waiting threads. */
final class WorkQueueAdapter extends Adapter {
  private static final String DELAYED =
      "java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue";

  private final Set<Object> queues;

  WorkQueueAdapter(Set<Object> queues) {
    super("work-queue/1");
    this.queues = queues;
  }

  @Override
  public boolean handles(Class<?> type) {
    return BlockingQueue.class.isAssignableFrom(type);
  }

  @Override
  public boolean takes(Object queue) {
    return queues.contains(queue)
        || (queue.getClass().getName().equals(DELAYED) && ((BlockingQueue<?>) queue).isEmpty());
  }

  @Override
  public void save(Object queue, RecordWriter out) {
    empty(queue.getClass(), 1);
    out.writeInt(
        queue instanceof SynchronousQueue
            ? (JdkInternals.get(queue, "fair", Boolean.class) ? 1 : 0)
            : ((BlockingQueue<?>) queue).remainingCapacity());
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    return empty(type, in.readInt());
  }

  /** The setting is a queue's capacity, or for one that has none its fairness. */
  private static Object empty(Class<?> type, int setting) {
    return switch (type.getName()) {
      case "java.util.concurrent.LinkedBlockingQueue" -> new LinkedBlockingQueue<>(setting);
      case "java.util.concurrent.LinkedBlockingDeque" -> new LinkedBlockingDeque<>(setting);
      case "java.util.concurrent.ArrayBlockingQueue" -> new ArrayBlockingQueue<>(setting);
      case "java.util.concurrent.PriorityBlockingQueue" -> new PriorityBlockingQueue<>();
      case "java.util.concurrent.LinkedTransferQueue" -> new LinkedTransferQueue<>();
      case "java.util.concurrent.SynchronousQueue" -> new SynchronousQueue<>(setting != 0);
      case DELAYED -> new ScheduledThreadPoolExecutor(0).getQueue();
      default ->
          throw new CheckpointDeclinedException(
              "an executor's queue of class " + type.getName() + "; use one of the JDK's");
    };
  }

  @Override
  public boolean copies(Field field) {
    return field.getName().equals("comparator");
  }
}
