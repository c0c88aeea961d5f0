package io.dogear.ckpt.declared;

import io.dogear.ckpt.declared.array.Hyperslab;
import io.dogear.ckpt.declared.array.LocalBlock;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A hyperslab of a {@link GlobalArray} that this rank owns, and where the rank keeps it. It is
 * immutable, and is checked when it is {@linkplain DeclaredState#array declared}.
 *
 * {@snippet :
 * Block.at(top, left).sized(rows, columns).ghosts(1).in(() -> cells)
 * }
 */
public final class Block {
  private static final long[] NO_GHOSTS = {0};

  private final Hyperslab box;
  private final long[] before;
  private final long[] after;
  private final Supplier<? extends @Nullable Object> buffer;

  private Block(
      Hyperslab box, long[] before, long[] after, Supplier<? extends @Nullable Object> buffer) {
    this.box = box;
    this.before = before;
    this.after = after;
    this.buffer = buffer;
  }

  /** A block whose first element has this index in the global array. It still needs a size. */
  public static Block at(long... start) {
    return new Block(new Hyperslab(start.clone(), new long[0]), NO_GHOSTS, NO_GHOSTS, () -> null);
  }

  /** The block with this length in each dimension, not counting ghost cells. */
  public Block sized(long... size) {
    return new Block(new Hyperslab(box.start(), size.clone()), before, after, buffer);
  }

  /**
   * The block with this many ghost cells on both sides, which are neither saved nor restored. Give
   * one width for all dimensions, or one for each.
   */
  public Block ghosts(long... widths) {
    return ghosts(widths, widths);
  }

  /** The block with ghost cells or padding that differ before it and after it. */
  public Block ghosts(long[] widthsBefore, long[] widthsAfter) {
    return new Block(box, widthsBefore.clone(), widthsAfter.clone(), buffer);
  }

  /**
   * The block in a flat or nested array, an NIO buffer in native byte order or a {@code
   * MemorySegment}. That holds exactly the block and its ghost cells, in row-major order.
   *
   * <p>It is asked for at each cut, so that a program may swap its buffers.
   */
  public Block in(Supplier<?> current) {
    return new Block(box, before, after, current);
  }

  LocalBlock toLocal() {
    long[] size = box.size();
    long[] first = perDimension(before);
    long[] last = perDimension(after);
    long[] shape = size.clone();
    if (first.length == size.length && last.length == size.length) {
      Arrays.setAll(shape, d -> first[d] + size[d] + last[d]);
      return new LocalBlock(box, shape, first, buffer);
    }
    // A local start with the wrong number of dimensions is reported on all ranks.
    return new LocalBlock(box, shape, first.length == size.length ? last : first, buffer);
  }

  private long[] perDimension(long[] widths) {
    return widths.length == 1 ? Arrays.stream(box.size()).map(_ -> widths[0]).toArray() : widths;
  }
}
