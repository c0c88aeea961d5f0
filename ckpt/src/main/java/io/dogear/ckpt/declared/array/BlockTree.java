package io.dogear.ckpt.declared.array;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the blocks that meet a box, without looking at them all: a tree of bounding boxes. */
final class BlockTree {
  private static final int LEAF_BLOCKS = 8;

  private final @Nullable Hyperslab hull;
  private final List<OwnedBlock> leaves;
  private final List<BlockTree> halves;

  BlockTree(List<OwnedBlock> blocks) {
    hull = blocks.stream().map(OwnedBlock::box).reduce(Hyperslab::hull).orElse(null);
    if (blocks.size() <= LEAF_BLOCKS) {
      leaves = blocks;
      halves = List.of();
      return;
    }
    int dimension = mostSpread(blocks);
    List<OwnedBlock> sorted =
        blocks.stream().sorted(Comparator.comparingLong(b -> b.box().start()[dimension])).toList();
    int middle = sorted.size() / 2;
    leaves = List.of();
    halves =
        List.of(
            new BlockTree(sorted.subList(0, middle)),
            new BlockTree(sorted.subList(middle, sorted.size())));
  }

  private static int mostSpread(List<OwnedBlock> blocks) {
    Hyperslab starts =
        blocks.stream()
            .map(block -> new Hyperslab(block.box().start(), new long[block.box().dimensions()]))
            .reduce(Hyperslab::hull)
            .orElseThrow();
    return IntStream.range(0, starts.dimensions())
        .reduce((a, b) -> starts.size()[b] > starts.size()[a] ? b : a)
        .orElseThrow();
  }

  /** The blocks that meet a box, by rank and then as they are stored. */
  List<OwnedBlock> meeting(Hyperslab box) {
    List<OwnedBlock> found = new ArrayList<>();
    collect(box, found);
    found.sort(Comparator.comparingInt(OwnedBlock::rank).thenComparingLong(OwnedBlock::offset));
    return found;
  }

  private void collect(Hyperslab box, List<OwnedBlock> found) {
    if (hull != null && hull.meets(box)) {
      leaves.stream().filter(block -> block.box().meets(box)).forEach(found::add);
      halves.forEach(half -> half.collect(box, found));
    }
  }
}
