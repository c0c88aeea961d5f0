package io.dogear.datatype.plan;

/** Adjacent bytes. */
final class ContiguousPlan extends PackPlan {
  ContiguousPlan(long size) {
    super(size);
  }

  @Override
  public void walk(PlanVisitor walker, long at, long from, long bytes) {
    walker.run(at + from, bytes);
  }
}
