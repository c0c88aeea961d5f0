package io.dogear.recovery.rank;

import io.dogear.base.jdk.Memory;
import org.jspecify.annotations.Nullable;

/** Heap that is set aside, so that a rank whose program has filled the heap can still say so. */
final class HeapReserve {
  private static final int MIN_BYTES = 768 << 10;
  private static final int MAX_BYTES = 24 << 20;

  /** G1 divides its heap into this many regions at most, and can use only whole free ones. */
  private static final int REGIONS = 2048;

  @SuppressWarnings("unused") // It only takes up room, and its pages are never touched.
  private volatile @Nullable Object reserve =
      Memory.uninitialisedArray(
          byte.class, Math.clamp(Runtime.getRuntime().maxMemory() / REGIONS, MIN_BYTES, MAX_BYTES));

  void release() {
    reserve = null;
  }
}
