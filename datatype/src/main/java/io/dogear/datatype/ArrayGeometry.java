package io.dogear.datatype;

import io.dogear.datatype.DatatypeException.Problem;
import java.util.Arrays;

/** Lays out subarrays and distributed arrays, a dimension at a time from the fastest. */
final class ArrayGeometry {
  /** As many as a Java array can have. */
  private static final int MAX_DIMENSIONS = 255;

  private ArrayGeometry() {}

  static TypeBounds subarray(ConstructorCall call) {
    TypeBounds inner = call.old();
    for (int d : fastestFirst(call)) {
      long size = call.lists[0][d];
      long length = call.lists[1][d];
      long start = call.lists[2][d];
      if (size < 0 || length < 0 || start < 0 || start > size - length) {
        throw call.refusal(
            Problem.ARGUMENT,
            "in dimension %d, %d elements from %d do not lie in an array of %d"
                .formatted(d, length, start, size));
      }
      inner = spanning(size, inner, slice(inner, start, length));
    }
    return inner;
  }

  static TypeBounds darray(ConstructorCall call) {
    long[] grid = call.lists[3];
    long[] coordinates = coordinates(call, grid);
    TypeBounds inner = call.old();
    for (int d : fastestFirst(call)) {
      long size = call.lists[0][d];
      long block = blockLength(call, d);
      long first = Math.multiplyExact(block, coordinates[d]);
      long round = Math.multiplyExact(block, grid[d]);
      long remaining = Math.max(0, size - first);
      long wholeBlocks = remaining < block ? 0 : (remaining - block) / round + 1;
      long tail = Math.addExact(first, Math.multiplyExact(wholeBlocks, round));
      TypeBounds blocks =
          slice(inner, first, wholeBlocks == 0 ? 0 : block)
              .repeated(wholeBlocks, Math.multiplyExact(round, inner.extent()));
      TypeBounds rest = slice(inner, tail, Math.max(0, size - tail));
      inner = spanning(size, inner, new TypeBounds.Joiner(2).add(0, blocks).add(0, rest).build());
    }
    return inner;
  }

  /** Process grids are row-major, whatever the order of the array. */
  private static long[] coordinates(ConstructorCall call, long[] grid) {
    long ranks = call.scalars[1];
    long rank = call.scalars[2];
    if (Arrays.stream(grid).anyMatch(processes -> processes < 1)
        || Arrays.stream(grid).reduce(1, Math::multiplyExact) != ranks) {
      throw call.refusal(
          Problem.ARGUMENT, "the grid " + Arrays.toString(grid) + " is not " + ranks + " ranks");
    }
    if (rank < 0 || rank >= ranks) {
      throw call.refusal(Problem.ARGUMENT, "rank " + rank + " is not one of " + ranks);
    }
    long[] coordinates = new long[grid.length];
    for (int d = grid.length - 1; d >= 0; d--) {
      coordinates[d] = rank % grid[d];
      rank /= grid[d];
    }
    return coordinates;
  }

  private static long blockLength(ConstructorCall call, int d) {
    long size = call.lists[0][d];
    long block = call.lists[2][d];
    long processes = call.lists[3][d];
    long even = Math.max(1, Math.ceilDiv(size, processes));
    if (size >= 0) {
      if (block == Distribution.EVEN || (block == Distribution.WHOLE && processes == 1)) {
        return even;
      }
      if (block >= (flag(call, call.lists[1][d]) ? 1 : even)) {
        return block;
      }
    }
    String how = block == Distribution.WHOLE ? "undistributed" : "in blocks of " + block;
    throw call.refusal(
        Problem.ARGUMENT,
        "in dimension %d, %d processes cannot hold %d elements %s"
            .formatted(d, processes, size, how));
  }

  private static int[] fastestFirst(ConstructorCall call) {
    int count = call.listLength();
    if (count < 1 || count > MAX_DIMENSIONS) {
      throw call.refusal(
          Problem.ARGUMENT, "an array has 1 to " + MAX_DIMENSIONS + " dimensions, not " + count);
    }
    boolean columnMajor = flag(call, call.scalars[0]);
    int[] dimensions = new int[count];
    for (int i = 0; i < count; i++) {
      dimensions[i] = columnMajor ? i : count - 1 - i;
    }
    return dimensions;
  }

  private static boolean flag(ConstructorCall call, long value) {
    if (value != 0 && value != 1) {
      throw call.refusal(Problem.ARGUMENT, "a flag is " + value + ", not 0 or 1");
    }
    return value == 1;
  }

  private static TypeBounds slice(TypeBounds element, long start, long length) {
    return element.contiguous(length).shifted(Math.multiplyExact(start, element.extent()));
  }

  private static TypeBounds spanning(long size, TypeBounds element, TypeBounds chosen) {
    return chosen.resized(0, Math.multiplyExact(size, element.extent()));
  }
}
