package io.dogear.messaging.call;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.engine.Engine;
import org.jspecify.annotations.Nullable;

/** What remains of a {@code Thread.sleep}: the time that it has left. */
final class SleepCall implements Call {

  private long startNanos = System.nanoTime();
  private long nanos;

  SleepCall() {}

  SleepCall(long nanos) {
    this.nanos = nanos;
  }

  long remainingNanos() {
    return Math.max(0, nanos - (System.nanoTime() - startNanos));
  }

  @Override
  public String name() {
    return "Thread.sleep";
  }

  @Override
  public boolean isDone(Engine engine) {
    return remainingNanos() == 0 || Thread.currentThread().isInterrupted();
  }

  @Override
  public @Nullable Object finish() {
    if (Thread.interrupted()) {
      SleepCall.<RuntimeException>raise(new InterruptedException("sleep interrupted"));
    }
    return null;
  }

  /** The program's own frame expects the checked exception, whichever JVM finishes the call. */
  @SuppressWarnings("unchecked")
  private static <T extends Exception> void raise(Exception exception) throws T {
    throw (T) exception;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeLong(remainingNanos());
  }

  @Override
  public void loadRecord(RecordReader in) {
    nanos = in.readLong();
    startNanos = System.nanoTime();
  }
}
