package io.dogear.ckpt.declared.array;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.Memory;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartWriter;
import java.util.List;

/**
 * Stores a rank's blocks in one part. Each block is divided along the chunk grid, and each piece is
 * stored in row-major order.
 */
public final class ArrayWriter {
  /** Small enough to stay in a core's own cache between two copies. */
  static final int STAGE_BYTES = 256 << 10;

  private final byte[] stage = new byte[STAGE_BYTES];
  private final BufferRegion region = new BufferRegion();

  /**
   * Writes the blocks of one array, in the order in which they were declared.
   *
   * @throws CheckpointDeclinedException if a buffer no longer fits its block
   */
  public void write(ArrayLayout layout, List<LocalBlock> blocks, PartSink parts) {
    Primitive element = layout.element();
    long[] origin = new long[layout.shape().length];
    try (PartWriter out = parts.create(layout.partName())) {
      for (LocalBlock block : blocks) {
        Object buffer = block.buffer().get();
        String fault = block.fault(buffer, element);
        if (fault != null) {
          throw new CheckpointDeclinedException(
              "in the array '%s', the block of %s %s".formatted(layout.name(), block.box(), fault));
        }
        block
            .box()
            .cut(
                origin,
                layout.chunk(),
                piece -> {
                  region.bindSource(buffer, 0, 1, block.typeOf(piece, element));
                  append(out);
                });
      }
    }
  }

  private void append(PartWriter out) {
    long bytes = region.packedBytes();
    if (region.isContiguous()) {
      out.write(region.base(), region.address(), bytes);
      return;
    }
    for (long done = 0; done < bytes; done += STAGE_BYTES) {
      int some = (int) Math.min(STAGE_BYTES, bytes - done);
      region.pack(done, stage, Memory.BYTES, some);
      out.write(stage, 0, some);
    }
  }
}
