package io.dogear.datatype.plan;

/**
 * Visits the bytes of a plan in packed order. A subclass may take whole loops at once, for speed.
 */
public abstract class PlanVisitor {
  /** The next packed bytes lie side by side, from {@code at}. */
  public abstract void run(long at, long bytes);

  /** The next packed bytes are whole copies of a body, a stride apart. */
  public void strided(PackPlan body, long at, long stride, long count) {
    for (long i = 0; i < count; i++, at += stride) {
      whole(body, at);
    }
  }

  /** The next packed bytes are whole copies of a body, at a range of the offsets. */
  public void indexed(PackPlan body, long at, int[] offsets, int first, int end) {
    for (int i = first; i < end; i++) {
      whole(body, at + offsets[i]);
    }
  }

  private void whole(PackPlan body, long at) {
    if (body instanceof ContiguousPlan) {
      run(at, body.size);
    } else {
      body.walk(this, at, 0, body.size);
    }
  }
}
