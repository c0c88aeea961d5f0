package io.dogear.datatype.split;

import io.dogear.datatype.Order;
import io.dogear.datatype.TypeMap;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A matrix cut into one block for each rank of a grid.
 *
 * <p>Ranks number the grid row by row, as a Cartesian communicator does. A rank holds its block
 * densely, in the order of the whole matrix.
 *
 * @param rows the matrix's rows, split over the grid's rows
 * @param columns the matrix's columns, split over the grid's columns
 * @param order how the matrix lies in memory
 */
public record MatrixSplit(Split rows, Split columns, Order order) {
  /**
   * One rank's part of the matrix.
   *
   * @param row the index of the block's first row in the matrix
   * @param column the index of the block's first column in the matrix
   * @param rows the number of rows in the block
   * @param columns the number of columns in the block
   */
  public record Block(long row, long column, long rows, long columns) {
    /** The number of elements in the block. */
    public long elements() {
      return Math.multiplyExact(rows, columns);
    }
  }

  /**
   * Cuts a matrix of {@code rows} by {@code columns} elements over a grid of {@code gridRows} by
   * {@code gridColumns} ranks, into blocks that are as equal as they can be.
   */
  public static MatrixSplit even(
      long rows, long columns, int gridRows, int gridColumns, Order order) {
    return new MatrixSplit(Split.even(rows, gridRows), Split.even(columns, gridColumns), order);
  }

  /** The number of ranks in the grid. */
  public int ranks() {
    return Math.multiplyExact(rows.parts(), columns.parts());
  }

  /** A rank's block, which may be empty. */
  public Block block(int rank) {
    int down = Objects.checkIndex(rank, ranks()) / columns.parts();
    int across = rank % columns.parts();
    return new Block(
        rows.start(down), columns.start(across), rows.count(down), columns.count(across));
  }

  /** The rank whose block holds the element with these indices, counted from 0. */
  public int owner(long row, long column) {
    return rows.owner(row) * columns.parts() + columns.owner(column);
  }

  /**
   * The type of a rank's block within a whole matrix of {@code element}, for a send, a receive or
   * Alltoallw.
   */
  public TypeMap blockType(int rank, TypeMap element) {
    Block block = block(rank);
    return TypeMap.subarray(
        new long[] {rows.items(), columns.items()},
        new long[] {block.rows, block.columns},
        new long[] {block.row, block.column},
        order,
        element);
  }

  /**
   * The Scatterv calls that deal the matrix out, or the Gatherv calls that collect it. Each rank's
   * block travels whole in one of them.
   *
   * <p>A call has one datatype, so it serves the blocks of one shape: there is one call if the grid
   * divides the matrix, and at most four for an {@link #even} split. If only the slower dimension
   * is split, the blocks are adjacent and there is always one.
   */
  public List<Transfer> transfers(TypeMap element) {
    Split fast = order == Order.ROW_MAJOR ? columns : rows;
    if (fast.parts() == 1) {
      Split slow = order == Order.ROW_MAJOR ? rows : columns;
      TypeMap line = TypeMap.contiguous(fast.items(), element);
      return List.of(new Transfer(line, fast.items(), slow.counts(), slow.displacements()));
    }
    Map<Block, List<Integer>> byShape = new LinkedHashMap<>();
    for (int rank = 0; rank < ranks(); rank++) {
      Block block = block(rank);
      if (block.elements() > 0) {
        var shape = new Block(0, 0, block.rows, block.columns);
        byShape.computeIfAbsent(shape, _ -> new ArrayList<>()).add(rank);
      }
    }
    return byShape.values().stream().map(ranks -> transfer(ranks, element)).toList();
  }

  /** Ranks whose blocks have one shape get one of a vector, resized to step by an element. */
  private Transfer transfer(List<Integer> ranks, TypeMap element) {
    int[] counts = new int[ranks()];
    int[] displacements = new int[ranks()];
    for (int rank : ranks) {
      Block block = block(rank);
      counts[rank] = 1;
      displacements[rank] =
          Split.narrow(
              order == Order.ROW_MAJOR
                  ? Math.multiplyExact(block.row, columns.items()) + block.column
                  : Math.multiplyExact(block.column, rows.items()) + block.row);
    }
    Block shape = block(ranks.getFirst());
    TypeMap lines =
        order == Order.ROW_MAJOR
            ? TypeMap.vector(shape.rows, shape.columns, columns.items(), element)
            : TypeMap.vector(shape.columns, shape.rows, rows.items(), element);
    return new Transfer(
        TypeMap.resized(lines, 0, element.extent()), shape.elements(), counts, displacements);
  }
}
