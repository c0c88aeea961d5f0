package io.dogear.ckpt.declared.array;

import io.dogear.datatype.Order;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.store.part.PartBytes;
import io.dogear.store.part.PartReader;
import io.dogear.store.part.PartSource;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Fills blocks from a stored array of any decomposition. Each stored piece is read only from the
 * first wanted element to the last.
 */
public final class ArrayReader implements AutoCloseable {
  private final Decomposition stored;
  private final IntFunction<PartSource> partsOfRank;
  private final Primitive element;
  private final byte[] stage = new byte[PartBytes.STAGE_BYTES];
  private final BufferRegion from = new BufferRegion();
  private @Nullable PartReader part;
  private int partRank;

  /** A reader of the array that these ranks have stored. */
  public ArrayReader(Decomposition stored, IntFunction<PartSource> partsOfRank) {
    this.stored = stored;
    this.partsOfRank = partsOfRank;
    this.element = stored.layout().element();
  }

  /** Fills a block, in which the stored array must have no gap. Ghost cells stay as they are. */
  public void fill(LocalBlock block) {
    Object buffer = block.buffer().get();
    long[] origin = new long[block.box().dimensions()];
    for (OwnedBlock source : stored.meeting(block.box())) {
      Consumer<Hyperslab> copier =
          wanted -> {
            Hyperslab piece = chunkAround(wanted).overlap(source.box());
            // A whole piece lies in the part as it is packed, and so needs no stage.
            long[] tiles =
                wanted.equals(piece)
                    ? piece.size()
                    : piece.runShape(stage.length / element.bytes());
            wanted.cut(
                wanted.start(),
                tiles,
                tile -> {
                  BufferRegion to = new BufferRegion();
                  to.bindTarget(buffer, 0, 1, block.typeOf(tile, element));
                  copy(source, piece, tile, to);
                });
          };
      source.box().overlap(block.box()).cut(origin, stored.layout().chunk(), copier);
      if (part != null) {
        part.awaitReads();
      }
    }
  }

  private Hyperslab chunkAround(Hyperslab inside) {
    long[] chunk = stored.layout().chunk();
    return new Hyperslab(inside.each(d -> inside.start()[d] / chunk[d] * chunk[d]), chunk);
  }

  private void copy(OwnedBlock source, Hyperslab piece, Hyperslab tile, BufferRegion to) {
    long first = piece.indexOf(tile.start());
    long bytes = (piece.indexOf(tile.each(d -> tile.end(d) - 1)) - first + 1) * element.bytes();
    PartReader in = partOf(source.rank());
    in.seek((source.offsetOf(piece) + first) * element.bytes());
    if (bytes == to.packedBytes()) {
      in.readLater(new RegionBytes(to), bytes);
      return;
    }
    in.read(stage, 0, (int) bytes);
    long[] corner = new long[tile.dimensions()];
    TypeMap inStage =
        TypeMap.subarray(piece.size(), tile.size(), corner, Order.ROW_MAJOR, TypeMap.of(element));
    from.bindSource(stage, 0, 1, inStage);
    BufferRegion.copy(from, to);
  }

  private PartReader partOf(int rank) {
    if (part == null || partRank != rank) {
      close();
      part = partsOfRank.apply(rank).open(stored.layout().partName());
      partRank = rank;
    }
    return part;
  }

  @Override
  public void close() {
    if (part != null) {
      part.close();
      part = null;
    }
  }
}
