package io.dogear.datatype.plan;

import io.dogear.datatype.jdk.ByteCopy;
import io.dogear.datatype.jdk.PackKernel;
import org.jspecify.annotations.Nullable;

/**
 * Packs or unpacks the bytes that a plan visits in one piece of memory. The caller has checked the
 * bounds of both sides.
 */
public final class Packer extends PlanVisitor {
  // The first-level data cache of common processors.
  private static final int LINE_BYTES = 64;
  private static final int WAYS = 8;
  private static final int WAY_BYTES = 4096;

  private boolean packing;
  private @Nullable Object buffer;
  private @Nullable Object packed;
  private long position;

  /** Sets the direction, and where the packed bytes start. */
  public void begin(boolean packing, @Nullable Object packed, long address) {
    this.packing = packing;
    this.packed = packed;
    position = address;
  }

  /** Sets the array that the walk's addresses lie in, or null for native memory. */
  public void over(@Nullable Object buffer) {
    this.buffer = buffer;
  }

  /** Lets go of both sides. */
  public void end() {
    buffer = null;
    packed = null;
  }

  @Override
  public void run(long at, long bytes) {
    run(buffer, at, bytes);
  }

  /** Moves the next packed bytes to or from an array other than the walk's own. */
  public void run(@Nullable Object buffer, long at, long bytes) {
    if (packing) {
      ByteCopy.bytes(buffer, at, packed, position, bytes);
    } else {
      ByteCopy.bytes(packed, position, buffer, at, bytes);
    }
    position += bytes;
  }

  @Override
  public void strided(PackPlan body, long at, long stride, long count) {
    PackKernel kernel = body.loopBody().kernel(packing, count);
    if (kernel == null) {
      if (!(body instanceof StridedPlan column && transposed(column, at, stride, count))) {
        super.strided(body, at, stride, count);
      }
      return;
    }
    while (count > 0) {
      int some = (int) Math.min(count, Integer.MAX_VALUE);
      kernel.strided(buffer, at, packed, position, stride, some);
      at += some * stride;
      position += some * body.size;
      count -= some;
    }
  }

  /**
   * Moves neighbouring columns a few rows at a time, so that each cache line is fetched once rather
   * than once for each column. Returns false, having moved nothing, for any other shape.
   */
  private boolean transposed(StridedPlan column, long at, long stride, long columns) {
    PackPlan cell = column.body;
    if (columns < 2
        || !cell.isRun()
        || stride < cell.size
        || stride >= LINE_BYTES
        || column.stride < Math.max(LINE_BYTES, columns * stride)) {
      return false;
    }
    long rows = column.size / cell.size;
    PackKernel kernel = cell.loopBody().kernel(packing, rows);
    if (kernel == null) {
      return false;
    }
    // Rows that are a multiple of a power of two apart compete for few sets of the cache.
    int sets = Math.clamp(WAY_BYTES / Long.lowestOneBit(column.stride), 1, 16);
    int tile = WAYS * sets;
    for (long row = 0; row < rows; row += tile) {
      int some = (int) Math.min(tile, rows - row);
      long first = at + row * column.stride;
      long to = position + row * cell.size;
      for (long i = 0; i < columns; i++) {
        kernel.strided(
            buffer, first + i * stride, packed, to + i * column.size, column.stride, some);
      }
    }
    position += columns * column.size;
    return true;
  }

  @Override
  public void indexed(PackPlan body, long at, int[] offsets, int first, int end) {
    PackKernel kernel = body.loopBody().kernel(packing, end - first);
    if (kernel == null) {
      super.indexed(body, at, offsets, first, end);
      return;
    }
    kernel.indexed(buffer, at, packed, position, offsets, first, end);
    position += (end - first) * body.size;
  }
}
