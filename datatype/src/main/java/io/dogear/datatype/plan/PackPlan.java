package io.dogear.datatype.plan;

import org.jspecify.annotations.Nullable;

/**
 * Where packed bytes lie in a buffer, counted from where the first of them lies.
 *
 * <p>A plan knows nothing of primitives, shares its parts, and is never larger than a constant
 * times the description it was made from. A walk can begin and end at any packed byte.
 */
public abstract sealed class PackPlan permits ContiguousPlan, LoopPlan, SequencePlan {
  final long size;

  /** Found on first use. Threads that race here find equal values. */
  private @Nullable LoopBody loopBody;

  PackPlan(long size) {
    this.size = size;
  }

  /** Adjacent bytes. */
  public static PackPlan run(long bytes) {
    return new ContiguousPlan(bytes);
  }

  public final long size() {
    return size;
  }

  /** Whether the plan's bytes are adjacent and in order. */
  public final boolean isRun() {
    return this instanceof ContiguousPlan;
  }

  /**
   * Copies of this plan, a stride apart, in their simplest form.
   *
   * @throws ArithmeticException if the size overflows
   */
  public final PackPlan repeated(long count, long stride) {
    long total = Math.multiplyExact(count, size);
    if (count == 1) {
      return this;
    }
    if (total == 0 || (isRun() && stride == size)) {
      return new ContiguousPlan(total);
    }
    if (this instanceof StridedPlan inner && inner.continuesAt(stride)) {
      return new StridedPlan(total, inner.body, inner.stride);
    }
    return new StridedPlan(total, this, stride);
  }

  /** As many copies as a walk can reach. */
  public final PackPlan endless(long stride) {
    return size == 0 ? this : repeated(Long.MAX_VALUE / size, stride);
  }

  /**
   * Shows a visitor some of the packed bytes, in order.
   *
   * @param at where the plan's first byte lies
   * @param from the first packed byte to visit
   * @param bytes how many to visit; at least one
   */
  public abstract void walk(PlanVisitor visitor, long at, long from, long bytes);

  final LoopBody loopBody() {
    LoopBody found = loopBody;
    if (found == null) {
      found = LoopBody.of(this);
      loopBody = found;
    }
    return found;
  }
}
