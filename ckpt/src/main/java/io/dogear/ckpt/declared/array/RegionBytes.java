package io.dogear.ckpt.declared.array;

import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.store.part.PartBytes;
import org.jspecify.annotations.Nullable;

/**
 * The packed bytes of a region that is not bound again, for the store's threads to move. Moving
 * changes the state of a scattered region, so such a region serves one thread at a time.
 */
record RegionBytes(BufferRegion region) implements PartBytes {
  @Override
  public void pack(long offset, @Nullable Object base, long address, long bytes) {
    move(() -> region.pack(offset, base, address, bytes));
  }

  @Override
  public void unpack(long offset, @Nullable Object base, long address, long bytes) {
    move(() -> region.unpack(offset, base, address, bytes));
  }

  private void move(Runnable move) {
    if (region.isContiguous()) {
      move.run();
      return;
    }
    synchronized (region) {
      move.run();
    }
  }
}
