package io.dogear.ckpt.declared.array;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A global array and every rank's blocks of it, which lie inside the array and do not overlap. */
public final class Decomposition {
  private final ArrayLayout layout;
  private final List<List<Hyperslab>> boxesByRank;
  private final BlockTree tree;

  /**
   * Checks the layout and the blocks, and leaves the empty blocks out.
   *
   * @throws IllegalArgumentException naming the first fault
   */
  Decomposition(ArrayLayout layout, List<List<Hyperslab>> given) {
    this.layout = layout;
    String fault = layout.fault();
    if (fault != null) {
      throw new IllegalArgumentException(fault);
    }
    List<OwnedBlock> blocks = new ArrayList<>();
    for (int rank = 0; rank < given.size(); rank++) {
      long offset = 0;
      for (Hyperslab box : given.get(rank)) {
        if (!box.liesIn(layout.shape())) {
          throw new IllegalArgumentException(
              "rank %d's block of %s does not lie in the array of %s".formatted(rank, box, layout));
        } else if (!box.isEmpty()) {
          blocks.add(new OwnedBlock(rank, box, offset));
          offset += box.volume();
        }
      }
    }
    boxesByRank =
        given.stream().map(own -> own.stream().filter(box -> !box.isEmpty()).toList()).toList();
    tree = new BlockTree(blocks);
    blocks.forEach(this::requireAlone);
  }

  private void requireAlone(OwnedBlock block) {
    for (OwnedBlock other : tree.meeting(block.box())) {
      if (!other.equals(block)) {
        throw new IllegalArgumentException(
            "rank %d's block of %s overlaps rank %d's block of %s"
                .formatted(block.rank(), block.box(), other.rank(), other.box()));
      }
    }
  }

  public ArrayLayout layout() {
    return layout;
  }

  public int ranks() {
    return boxesByRank.size();
  }

  /** A rank's blocks. */
  public List<Hyperslab> boxesOf(int rank) {
    return boxesByRank.get(rank);
  }

  /** Whether every rank owns the same blocks in both decompositions. */
  public boolean isSameAs(Decomposition other) {
    return ranks() == other.ranks()
        && IntStream.range(0, ranks())
            .allMatch(rank -> Set.copyOf(boxesOf(rank)).equals(Set.copyOf(other.boxesOf(rank))));
  }

  List<OwnedBlock> meeting(Hyperslab box) {
    return tree.meeting(box);
  }

  /** The first element of a box that no rank owns, as text, or null. */
  public @Nullable String firstGapIn(Hyperslab box) {
    if (covers(box)) {
      return null;
    }
    Hyperslab gap = box;
    for (int d = 0; d < box.dimensions(); d++) {
      while (gap.size()[d] > 1) {
        long middle = gap.start()[d] + gap.size()[d] / 2;
        Hyperslab low = gap.slice(d, gap.start()[d], middle);
        gap = covers(low) ? gap.slice(d, middle, gap.end(d)) : low;
      }
    }
    return Arrays.toString(gap.start());
  }

  private boolean covers(Hyperslab box) {
    return meeting(box).stream().mapToLong(block -> block.box().overlap(box).volume()).sum()
        == box.volume();
  }

  /** Appends this decomposition to a record. */
  public void write(Encoder out) {
    layout.write(out);
    out.putList(boxesByRank, boxes -> out.putList(boxes, box -> box.write(out)));
  }

  /** Reads what {@link #write} wrote. */
  public static Decomposition read(Decoder in) {
    ArrayLayout layout = ArrayLayout.read(in);
    List<List<Hyperslab>> boxes = in.getList(() -> in.getList(() -> Hyperslab.read(in)));
    try {
      return new Decomposition(layout, boxes);
    } catch (IllegalArgumentException e) {
      throw in.damaged("in the array '" + layout.name() + "', " + e.getMessage());
    }
  }
}
