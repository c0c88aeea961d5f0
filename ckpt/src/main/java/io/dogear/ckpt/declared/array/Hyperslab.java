package io.dogear.ckpt.declared.array;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A box of an array: its start and its length in each dimension, the slowest dimension first. */
@SuppressWarnings("ArrayRecordComponent") // Nothing changes the arrays of a box.
public record Hyperslab(long[] start, long[] size) {
  /** All of an array of this shape. */
  public static Hyperslab whole(long[] shape) {
    return new Hyperslab(new long[shape.length], shape);
  }

  int dimensions() {
    return start.length;
  }

  long end(int dimension) {
    return start[dimension] + size[dimension];
  }

  public long volume() {
    return Arrays.stream(size).reduce(1, Math::multiplyExact);
  }

  boolean isEmpty() {
    return Arrays.stream(size).anyMatch(length -> length == 0);
  }

  /** Whether this box is a well-formed part of an array of this shape. Any numbers are safe. */
  boolean liesIn(long[] shape) {
    boolean inside = start.length == shape.length && size.length == shape.length;
    for (int d = 0; inside && d < shape.length; d++) {
      inside = (start[d] | size[d] | shape[d]) >= 0 && size[d] <= shape[d] - start[d];
    }
    return inside;
  }

  boolean meets(Hyperslab other) {
    for (int d = 0; d < start.length; d++) {
      if (Math.max(start[d], other.start[d]) >= Math.min(end(d), other.end(d))) {
        return false;
      }
    }
    return true;
  }

  /** The intersection with another box, which must meet this box. */
  Hyperslab overlap(Hyperslab other) {
    long[] first = each(d -> Math.max(start[d], other.start[d]));
    return new Hyperslab(first, each(d -> Math.min(end(d), other.end(d)) - first[d]));
  }

  /** The smallest box that holds both boxes. */
  Hyperslab hull(Hyperslab other) {
    long[] first = each(d -> Math.min(start[d], other.start[d]));
    return new Hyperslab(first, each(d -> Math.max(end(d), other.end(d)) - first[d]));
  }

  /** The slab of this box between two indices of one dimension, the second exclusive. */
  Hyperslab slice(int dimension, long from, long to) {
    return new Hyperslab(
        each(d -> d == dimension ? from : start[d]),
        each(d -> d == dimension ? to - from : size[d]));
  }

  /** A value for each dimension. */
  long[] each(IntToLongFunction value) {
    return IntStream.range(0, start.length).mapToLong(value).toArray();
  }

  /** How many elements of this box come before the given element in row-major order. */
  long indexOf(long[] element) {
    long index = 0;
    for (int d = 0; d < start.length; d++) {
      index = index * size[d] + element[d] - start[d];
    }
    return index;
  }

  /**
   * Divides this box along a grid of cells with a corner at the origin, and visits the pieces in
   * row-major order.
   */
  void cut(long[] origin, long[] cell, Consumer<Hyperslab> pieces) {
    if (isEmpty()) {
      return;
    }
    long[] at = start.clone();
    for (int d = 0; d >= 0; ) {
      long[] lengths = each(e -> Math.min(cell[e] - (at[e] - origin[e]) % cell[e], end(e) - at[e]));
      pieces.accept(new Hyperslab(at.clone(), lengths));
      for (d = start.length - 1; d >= 0 && (at[d] += lengths[d]) == end(d); d--) {
        at[d] = start[d];
      }
    }
  }

  /** The largest shape of at most this many elements that lie together in row-major order. */
  long[] runShape(long maxElements) {
    long[] shape = new long[size.length];
    long room = maxElements;
    for (int d = size.length - 1; d >= 0; d--) {
      shape[d] = Math.clamp(size[d], 1, room);
      room = shape[d] < size[d] ? 1 : room / shape[d];
    }
    return shape;
  }

  /** Visits this box in row-major order, as smaller boxes of at most this many elements. */
  public void inRuns(long maxElements, Consumer<Hyperslab> runs) {
    cut(start, runShape(maxElements), runs);
  }

  void write(Encoder out) {
    Coordinates.write(out, start);
    Coordinates.write(out, size);
  }

  static Hyperslab read(Decoder in) {
    return new Hyperslab(Coordinates.read(in), Coordinates.read(in));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Hyperslab box
        && Arrays.equals(start, box.start)
        && Arrays.equals(size, box.size);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(start) + Arrays.hashCode(size);
  }

  @Override
  public String toString() {
    return Coordinates.shape(size) + " at " + Arrays.toString(start);
  }
}
