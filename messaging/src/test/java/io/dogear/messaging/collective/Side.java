package io.dogear.messaging.collective;

import io.dogear.datatype.TypeMap;
import java.util.Arrays;

/** A send or receive buffer in a test: some blocks of ints, and how they lie in it. */
final class Side {
  private static final int MARGIN = 3;

  private final BufferLayout layout;
  private final int[] counts;
  private final int[] starts;
  private final boolean varying;
  private final int length;
  final Object buffer;

  /** Blocks of these many ints; if {@code varying}, in reverse order with gaps. */
  Side(BufferLayout layout, int[] counts, boolean varying, int[][] contents) {
    this.layout = layout;
    this.counts = counts.clone();
    this.varying = varying;
    starts = new int[counts.length];
    int at = 0;
    for (int k = 0; k < counts.length; k++) {
      int i = varying ? counts.length - 1 - k : k;
      starts[i] = at;
      at += counts[i] + (varying ? MARGIN : 0);
    }
    length = at + 2 * MARGIN;
    buffer = holding(contents);
  }

  /** A buffer like this one with these blocks, of which null ones are blank. */
  Object holding(int[][] contents) {
    int[] values = new int[length];
    Arrays.fill(values, BufferLayout.BLANK);
    for (int i = 0; i < contents.length; i++) {
      if (contents[i] != null) {
        System.arraycopy(contents[i], 0, values, MARGIN + starts[i], contents[i].length);
      }
    }
    return layout.buffer(values);
  }

  void bind(BlockArguments blocks) {
    long origin = layout.bytes(MARGIN);
    int[] items = Arrays.stream(counts).map(count -> count / layout.intsPerItem).toArray();
    if (!varying) {
      blocks.set(buffer, origin, items.length == 0 ? 0 : items[0], layout.type);
    } else if (layout == BufferLayout.SPACED) {
      int[] bytes = Arrays.stream(starts).map(start -> (int) layout.bytes(start)).toArray();
      TypeMap[] types = new TypeMap[counts.length];
      Arrays.setAll(types, i -> TypeMap.contiguous(items[i], layout.type));
      blocks.set(buffer, origin, Arrays.stream(items).map(any -> 1).toArray(), bytes, types);
    } else {
      blocks.set(buffer, origin, items, starts, layout.bytes(1), layout.type);
    }
  }

  /** Binds the blocks as a reduce-scatter's counts. */
  void bindCounts(BlockArguments blocks, int[] ints) {
    int[] items = Arrays.stream(ints).map(count -> count / layout.intsPerItem).toArray();
    blocks.set(buffer, layout.bytes(MARGIN), items, null, 0, layout.type);
  }
}
