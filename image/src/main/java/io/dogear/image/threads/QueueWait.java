package io.dogear.image.threads;

import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import org.jspecify.annotations.Nullable;

/** {@link ReferenceQueue#remove}, in which the clean-up threads of libraries spend their lives. */
final class QueueWait extends ResumableWait {
  /** Nothing can wake the JDK's wait early, so it is made in slices. */
  private static final long SLICE_MILLIS = 50;

  private @Nullable ReferenceQueue<?> queue;

  QueueWait() {
    super(0);
  }

  QueueWait(ReferenceQueue<?> queue, long nanos) {
    super(nanos);
    this.queue = queue;
  }

  @Override
  @Nullable Reference<?> await(ThreadControl self) throws InterruptedException {
    Reference<?> removed;
    do {
      Safepoint.stopIn(this);
      long millis = Math.ceilDiv(remainingNanos(), 1_000_000);
      removed = requireNonNull(queue).remove(Math.clamp(millis, 1, SLICE_MILLIS));
    } while (removed == null && remainingNanos() > 0);
    return removed;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeReference(queue, "the queue that it waits on");
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    queue = in.read(ReferenceQueue.class);
  }
}
