package io.dogear.image.jdk.adapter;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.FieldOffsets;
import java.util.Objects;

/**
 * Saves how often the calling thread holds a read lock, which the lock keeps in a thread local.
 * Images of format 1 have these records. Later images save that thread local for all threads, as
 * they do any other.
 */
final class ReadHoldsAdapter extends Adapter {
  private static final String COUNTER =
      "java.util.concurrent.locks.ReentrantReadWriteLock$Sync$ThreadLocalHoldCounter";

  ReadHoldsAdapter() {
    super("read-holds/1", COUNTER);
  }

  @Override
  public void save(Object object, RecordWriter out) {
    ThreadLocal<?> holds = (ThreadLocal<?>) object;
    Object counter = Objects.requireNonNull(holds.get());
    int count = UNSAFE.getInt(counter, FieldOffsets.offset(counter.getClass(), "count"));
    if (count == 0) {
      holds.remove();
    }
    out.writeInt(count);
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    ThreadLocal<?> holds =
        (ThreadLocal<?>) JdkInternals.transplant(new ThreadLocal<>(), JdkInternals.type(COUNTER));
    int count = in.readInt();
    if (count != 0) {
      Object counter = Objects.requireNonNull(holds.get());
      UNSAFE.putInt(counter, FieldOffsets.offset(counter.getClass(), "count"), count);
    }
    return holds;
  }
}
