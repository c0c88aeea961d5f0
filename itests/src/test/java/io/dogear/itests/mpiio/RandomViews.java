package io.dogear.itests.mpiio;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Draws writes through views that interleave and never overlap, as one line for each rank:
 *
 * <pre>
 * index representation call stripe displacement offset count etype file-type memory-type
 * </pre>
 *
 * <p>A type is its constructor's name and numbers, followed by the types that it is made from.
 */
final class RandomViews {
  private static final List<String> CALLS =
      List.of("writeAt", "writeAtAll", "writeAtAll", "writeAll", "writeOrdered");

  /** A type, with its size and extent in elementary types. */
  private record Layout(String text, int size, int extent) {}

  private final Random random;
  private final int ranks;

  RandomViews(long seed, int ranks) {
    this.random = new Random(seed);
    this.ranks = ranks;
  }

  /** The lines of one case, by rank. */
  List<String> next(int index) {
    int kind = random.nextInt(5);
    String etype =
        List.of("byte", "short", "int", "double", "struct 3 1 2 2 0 8 16 double int short")
            .get(kind);
    int etypeExtent = kind == 4 ? 24 : 1 << kind;
    String call = CALLS.get(random.nextInt(CALLS.size()));
    String head =
        words(
            index,
            random.nextInt(3) == 0 ? "external32" : "native",
            call,
            random.nextBoolean() ? 50 + random.nextInt(500) : 1 << 20,
            random.nextInt(3) * random.nextInt(100));
    List<Layout> views = shares(cell(etype, etypeExtent), etypeExtent);
    boolean ordered = call.equals("writeOrdered");
    int common = random.nextInt(20);
    List<String> lines = new ArrayList<>();
    for (int rank = 0; rank < ranks; rank++) {
      Layout view = views.get(ordered ? 0 : rank);
      Layout memory = cell(etype, etypeExtent);
      int count = random.nextInt(6) == 0 ? 0 : 1 + random.nextInt(1 + 3 * view.size / memory.size);
      int offset = ordered ? common : random.nextInt(2) * random.nextInt(2 * view.size);
      lines.add(words(head, offset, count, etype, view.text, memory.text));
    }
    return lines;
  }

  /** A few elementary types, perhaps with gaps. */
  private Layout cell(String etype, int etypeExtent) {
    int count = 1 + random.nextInt(3);
    int length = 1 + random.nextInt(2);
    int stride = length + random.nextInt(3);
    return switch (random.nextInt(4)) {
      case 0 -> new Layout(words("contiguous", count, etype), count, count);
      case 1 ->
          new Layout(
              words("vector", count, length, stride, etype),
              count * length,
              (count - 1) * stride + length);
      case 2 -> new Layout(words("resized", stride * etypeExtent, etype), 1, stride);
      default -> new Layout(etype, 1, 1);
    };
  }

  /** Deals cells out to the ranks. */
  private List<Layout> shares(Layout cell, int etypeExtent) {
    return switch (random.nextInt(3)) {
      case 0 -> blocks(cell);
      case 1 -> cyclic(cell);
      default -> scattered(cell, etypeExtent);
    };
  }

  /** Uneven slabs of a three-dimensional array. */
  private List<Layout> blocks(Layout cell) {
    int[] widths = random.ints(ranks, 1, 5).toArray();
    int[] sizes = random.ints(3, 1, 7).toArray();
    int axis = random.nextInt(3);
    int order = random.nextInt(2);
    sizes[axis] = Arrays.stream(widths).sum() + random.nextInt(2);
    List<Layout> views = new ArrayList<>();
    int[] starts = new int[3];
    for (int width : widths) {
      int[] own = sizes.clone();
      own[axis] = width;
      String text = words("subarray 3", list(sizes), list(own), list(starts), order, cell.text);
      views.add(new Layout(text, product(own) * cell.size, product(sizes) * cell.extent));
      starts[axis] += width;
    }
    return views;
  }

  /** A block-cyclic matrix. The size is only about right, which is enough to choose counts. */
  private List<Layout> cyclic(Layout cell) {
    int[] grid = random.nextBoolean() ? new int[] {1, ranks} : new int[] {ranks, 1};
    int[] blocks = random.ints(2, 1, 4).toArray();
    int[] sizes =
        IntStream.range(0, 2).map(i -> grid[i] * blocks[i] + random.nextInt(12)).toArray();
    String rest = words(list(sizes), list(blocks), list(grid), random.nextInt(2), cell.text);
    int cells = product(sizes);
    return IntStream.range(0, ranks)
        .mapToObj(
            rank ->
                new Layout(
                    words("darray 2", ranks, rank, rest),
                    cells / ranks * cell.size,
                    cells * cell.extent))
        .toList();
  }

  /** Runs of any length, each for any rank or for none. */
  private List<Layout> scattered(Layout cell, int etypeExtent) {
    int runs = ranks + random.nextInt(60);
    int[] lengths = random.ints(runs, 1, 5).toArray();
    int[] owners =
        IntStream.range(0, runs).map(i -> i < ranks ? i : random.nextInt(ranks + 1)).toArray();
    int[] starts = new int[runs + 1];
    for (int i = 0; i < runs; i++) {
      starts[i + 1] = starts[i] + lengths[i];
    }
    int extent = starts[runs] * cell.extent;
    List<Layout> views = new ArrayList<>();
    for (int rank = 0; rank < ranks; rank++) {
      int owner = rank;
      int[] own = IntStream.range(0, runs).filter(i -> owners[i] == owner).toArray();
      int[] ownLengths = Arrays.stream(own).map(i -> lengths[i]).toArray();
      int[] ownStarts = Arrays.stream(own).map(i -> starts[i]).toArray();
      String text =
          words(
              "resized",
              extent * etypeExtent,
              "indexed",
              own.length,
              list(ownLengths),
              list(ownStarts),
              cell.text);
      views.add(new Layout(text, Arrays.stream(ownLengths).sum() * cell.size, extent));
    }
    return views;
  }

  private static int product(int[] values) {
    return Arrays.stream(values).reduce(1, (a, b) -> a * b);
  }

  private static String list(int[] values) {
    return words(Arrays.stream(values).boxed().toArray());
  }

  private static String words(Object... values) {
    return Arrays.stream(values).map(String::valueOf).collect(Collectors.joining(" "));
  }
}
