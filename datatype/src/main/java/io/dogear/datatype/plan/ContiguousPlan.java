package io.dogear.datatype.plan;

/** Adjacent bytes. */
final class ContiguousPlan extends PackPlan {
  ContiguousPlan(long size) {
    super(size);
  }

  @Override
  public void walk(PlanVisitor visitor, long at, long from, long bytes) {
    visitor.run(at + from, bytes);
  }
}
