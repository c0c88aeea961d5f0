package io.dogear.recovery.rank;

import io.dogear.base.thread.Agent;
import io.dogear.base.thread.ServiceThreads;
import java.util.function.LongSupplier;

/**
 * Keeps a rank's garbage within the rank's share of the host's memory.
 *
 * <p>The maximum heaps of a host's ranks may add up to more than the host has, and the parallel
 * collector leaves old garbage alone until the heap is at its maximum. So this agent asks for a
 * full collection when the heap in use has outgrown the share. A rank whose live data needs more
 * than the share gets the next collection only when its heap in use has doubled.
 */
public final class HeapShareKeeper implements Agent {
  /** Gives the share as a fraction of the maximum heap. Without it, no share is kept. */
  public static final String PROPERTY = "dogear.heap.share";

  private static final long POLL_NANOS = 100_000_000;

  private final long shareBytes;
  private final LongSupplier usedBytes;
  private final Runnable collect;
  private long liveBytes;

  HeapShareKeeper(long shareBytes, LongSupplier usedBytes, Runnable collect) {
    this.shareBytes = shareBytes;
    this.usedBytes = usedBytes;
    this.collect = collect;
  }

  /** Starts the agent if this JVM has been given a share. */
  static void start(ServiceThreads threads) {
    String fraction = System.getProperty(PROPERTY);
    if (fraction != null) {
      Runtime jvm = Runtime.getRuntime();
      long share = (long) (Double.parseDouble(fraction) * (double) jvm.maxMemory());
      threads
          .agentThread("heap")
          .start(new HeapShareKeeper(share, () -> jvm.totalMemory() - jvm.freeMemory(), jvm::gc));
    }
  }

  @Override
  public long doWork() {
    long used = usedBytes.getAsLong();
    if (used > Math.max(shareBytes, 2 * liveBytes)) {
      collect.run();
      liveBytes = usedBytes.getAsLong();
    } else {
      // The JVM may have collected by itself.
      liveBytes = Math.min(liveBytes, used);
    }
    return POLL_NANOS;
  }
}
