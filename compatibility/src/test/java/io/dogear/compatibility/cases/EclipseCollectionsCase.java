package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.eclipse.collections.api.LazyIterable;
import org.eclipse.collections.api.bag.MutableBag;
import org.eclipse.collections.api.factory.Bags;
import org.eclipse.collections.api.factory.Lists;
import org.eclipse.collections.api.factory.primitive.DoubleLists;
import org.eclipse.collections.api.list.MutableList;
import org.eclipse.collections.api.list.primitive.MutableDoubleList;

@Library(
    name = "Eclipse Collections",
    use = "Multimaps, bags, primitive lists and a lazy view",
    jars = "eclipse-collections.*")
public final class EclipseCollectionsCase implements SteppedUse {

  private final MutableList<Integer> values = Lists.mutable.empty();
  private final LazyIterable<Integer> squares = values.asLazy().collect(value -> value * value);
  private final MutableBag<TimeUnit> units = Bags.mutable.empty();
  private final MutableDoubleList roots = DoubleLists.mutable.empty();

  @Override
  public Object step(int step) {
    values.add(step);
    units.add(step % 2 == 0 ? TimeUnit.NANOSECONDS : TimeUnit.DAYS);
    roots.add(Math.sqrt(step));
    return List.of(
        squares.groupBy(value -> value % 3),
        units.occurrencesOf(TimeUnit.NANOSECONDS),
        roots.median());
  }
}
