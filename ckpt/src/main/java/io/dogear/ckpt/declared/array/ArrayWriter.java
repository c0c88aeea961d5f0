package io.dogear.ckpt.declared.array;

import io.dogear.base.failure.CheckpointDeclinedException;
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
  private ArrayWriter() {}

  /**
   * Writes the blocks of one array, in the order in which they were declared.
   *
   * @throws CheckpointDeclinedException if a buffer no longer fits its block
   */
  public static void write(ArrayLayout layout, List<LocalBlock> blocks, PartSink parts) {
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
                  BufferRegion region = new BufferRegion();
                  region.bindSource(buffer, 0, 1, block.typeOf(piece, element));
                  out.writeLater(new RegionBytes(region), region.packedBytes());
                });
        // The program may use the same buffer for its next block.
        out.awaitWrites();
      }
    }
  }
}
