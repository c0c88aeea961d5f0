package io.dogear.store;

import io.dogear.base.thread.DogearThread;
import java.util.concurrent.atomic.AtomicLong;

/** Counts the bytes that this JVM has read from checkpoints, to show how far a restore has come. */
public final class ReadProgress {
  private static final AtomicLong BYTES = new AtomicLong();

  private ReadProgress() {}

  static void add(long bytes) {
    // What a thread of Dogear reads, as for a copy to the job directory, is no part of a restore.
    if (!(Thread.currentThread() instanceof DogearThread)) {
      BYTES.addAndGet(bytes);
    }
  }

  /** The count so far. A block that is read twice counts twice. */
  public static long bytes() {
    return BYTES.get();
  }
}
