package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import it.unimi.dsi.fastutil.ints.IntIterator;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.longs.Long2DoubleOpenHashMap;
import it.unimi.dsi.fastutil.objects.Reference2IntOpenHashMap;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;

@Library(
    name = "fastutil",
    use = "Primitive and reference hash tables, with a live iterator",
    jars = "fastutil")
public final class FastutilCase implements SteppedUse {

  private final Long2DoubleOpenHashMap cells = new Long2DoubleOpenHashMap();
  private final Reference2IntOpenHashMap<Object> byIdentity = new Reference2IntOpenHashMap<>();
  private final List<Object> keys = List.of(new Object(), String.class, TimeUnit.DAYS, "name");
  private final IntIterator walk =
      new IntOpenHashSet(new Random(1).ints(STEPS).toArray()).iterator();

  @Override
  public Object step(int step) {
    cells.addTo(step % 4, Math.sqrt(step));
    keys.forEach(key -> byIdentity.addTo(key, step));
    return List.of(cells, keys.stream().map(byIdentity::getInt).toList(), walk.nextInt());
  }
}
