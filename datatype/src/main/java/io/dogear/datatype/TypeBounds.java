package io.dogear.datatype;

import static io.dogear.datatype.DisplacementRange.NONE;

import io.dogear.datatype.plan.PackPlan;
import io.dogear.datatype.plan.PlanBuilder;

/**
 * Where a type map's entries lie. Bounds follow from the entries and markers alone, as the MPI
 * standard defines them, and never from how the type was built. Every operation throws {@link
 * ArithmeticException} if a size or a bound overflows.
 */
final class TypeBounds {
  static final TypeBounds EMPTY = new TypeBounds(NONE, NONE, NONE, 1, 0, PackPlan.run(0));

  private final DisplacementRange data;
  private final DisplacementRange lowerMarkers;
  private final DisplacementRange upperMarkers;
  private final int alignment;

  /** The displacement of the first packed byte, from which the plan counts. */
  final long start;

  final PackPlan plan;
  final long lowerBound;
  final long upperBound;

  private TypeBounds(
      DisplacementRange data,
      DisplacementRange lowerMarkers,
      DisplacementRange upperMarkers,
      int alignment,
      long start,
      PackPlan plan) {
    this.data = data;
    this.lowerMarkers = lowerMarkers;
    this.upperMarkers = upperMarkers;
    this.alignment = alignment;
    this.start = start;
    this.plan = plan;
    DisplacementRange all = data.with(lowerMarkers, 0).with(upperMarkers, 0);
    if (all.isEmpty()) {
      all = new DisplacementRange(0, 0);
    }
    // No difference of two displacements can overflow once this one does not.
    long reach = Math.subtractExact(all.high(), all.low());
    lowerBound = lowerMarkers.isEmpty() ? all.low() : lowerMarkers.low();
    if (upperMarkers.isEmpty()) {
      long unpadded = reach - (lowerBound - all.low());
      long padded = Math.addExact(unpadded, Math.floorMod(-unpadded, alignment));
      upperBound = Math.addExact(lowerBound, padded);
    } else {
      upperBound = upperMarkers.high();
    }
  }

  static TypeBounds of(Primitive primitive) {
    int bytes = primitive.bytes();
    return new TypeBounds(
        new DisplacementRange(0, bytes), NONE, NONE, bytes, 0, PackPlan.run(bytes));
  }

  static TypeBounds marker(boolean lower) {
    var here = new DisplacementRange(0, 0);
    return new TypeBounds(NONE, lower ? here : NONE, lower ? NONE : here, 1, 0, EMPTY.plan);
  }

  long extent() {
    return upperBound - lowerBound;
  }

  long trueLowerBound() {
    return data.isEmpty() ? 0 : data.low();
  }

  long trueUpperBound() {
    return data.isEmpty() ? 0 : data.high();
  }

  TypeBounds contiguous(long count) {
    return repeated(count, extent());
  }

  TypeBounds repeated(long count, long stride) {
    if (count <= 1) {
      return count == 0 ? EMPTY : this;
    }
    long last = Math.multiplyExact(count - 1, stride);
    return new TypeBounds(
        data.with(data, last),
        lowerMarkers.with(lowerMarkers, last),
        upperMarkers.with(upperMarkers, last),
        alignment,
        start,
        plan.repeated(count, stride));
  }

  TypeBounds shifted(long displacement) {
    return new Joiner(1).add(displacement, this).build();
  }

  TypeBounds resized(long lower, long extent) {
    long upper = Math.addExact(lower, extent);
    return new TypeBounds(
        data,
        new DisplacementRange(lower, lower),
        new DisplacementRange(upper, upper),
        alignment,
        start,
        plan);
  }

  /** Puts types' bounds one after another in packed order, each at its own displacement. */
  static final class Joiner {
    private final PlanBuilder plans;
    private DisplacementRange data = NONE;
    private DisplacementRange lowerMarkers = NONE;
    private DisplacementRange upperMarkers = NONE;
    private int alignment = 1;

    Joiner(int capacity) {
      plans = new PlanBuilder(capacity);
    }

    Joiner add(long displacement, TypeBounds part) {
      data = data.with(part.data, displacement);
      lowerMarkers = lowerMarkers.with(part.lowerMarkers, displacement);
      upperMarkers = upperMarkers.with(part.upperMarkers, displacement);
      alignment = Math.max(alignment, part.alignment);
      plans.add(displacement + part.start, part.plan);
      return this;
    }

    TypeBounds build() {
      return new TypeBounds(
          data, lowerMarkers, upperMarkers, alignment, plans.start(), plans.build());
    }
  }
}
