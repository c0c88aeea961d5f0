package io.dogear.store;

import io.dogear.store.disk.FileLayer;
import java.util.function.LongSupplier;

/**
 * How much staging memory one draft may hold. The heap can grow while it is saved, and so can the
 * host's other processes. So the budget is worked out again now and then, and can only fall.
 */
final class StagingBudget {
  /** A draft may use this much without looking up how much memory is free. */
  private static final long UNCOUNTED_BYTES = 2L * StagingMemory.CHUNK_BYTES;

  static final long LOOK_NANOS = 50_000_000;

  private final StagingMemory staging;
  private final LongSupplier share;
  private final FileLayer clock;
  private long limit = Long.MAX_VALUE;
  private boolean looked;
  private long lookedNanos;

  /** The share is this rank's part of half of the memory that is free at the moment. */
  StagingBudget(StagingMemory staging, LongSupplier share, FileLayer clock) {
    this.staging = staging;
    this.share = share;
    this.clock = clock;
  }

  /** This rank's part of all the memory that is free at the moment. */
  long freeBytes() {
    return 2 * Math.min(share.getAsLong(), Long.MAX_VALUE / 2);
  }

  boolean allowsMore() {
    return allows(staging.takenBytes() + StagingMemory.CHUNK_BYTES);
  }

  boolean isExceeded() {
    return !allows(staging.takenBytes());
  }

  private boolean allows(long bytes) {
    if (bytes <= UNCOUNTED_BYTES) {
      return true;
    }
    if (!looked || clock.monotonicNanos() - lookedNanos >= LOOK_NANOS) {
      // What the ranks have newly touched is no longer free, but must not count against them.
      long own = staging.newBytes() / 2;
      limit = Math.min(limit - own, share.getAsLong()) + own;
      looked = true;
      lookedNanos = clock.monotonicNanos();
    }
    return bytes <= limit;
  }
}
