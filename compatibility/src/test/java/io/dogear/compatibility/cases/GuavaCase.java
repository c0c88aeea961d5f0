package io.dogear.compatibility.cases;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.common.collect.Table;
import com.google.common.eventbus.EventBus;
import com.google.common.eventbus.Subscribe;
import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.math.StatsAccumulator;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

@Library(
    name = "Guava",
    use = "A cache of soft values, a table, an event bus, a Bloom filter and a running hash",
    jars = {"guava", "failureaccess"})
public final class GuavaCase implements SteppedUse {
  private final LoadingCache<Integer, String> cache =
      CacheBuilder.newBuilder().softValues().recordStats().build(CacheLoader.from(k -> "v" + k));
  private final Table<Integer, String, Double> table = HashBasedTable.create();
  private final Iterator<Set<Integer>> subsets = Sets.powerSet(ImmutableSet.of(1, 2, 3)).iterator();
  private final BloomFilter<Integer> seen = BloomFilter.create(Funnels.integerFunnel(), 100);
  private final Hasher hasher = Hashing.sha256().newHasher();
  private final StatsAccumulator statistics = new StatsAccumulator();
  private final EventBus bus = new EventBus();

  public GuavaCase() {
    bus.register(this);
  }

  @Subscribe
  public void measured(Double value) {
    statistics.add(value);
  }

  @Override
  public Object step(int step) {
    table.put(step, "root", Math.sqrt(step));
    bus.post(Math.sqrt(step));
    seen.put(step);
    hasher.putString(cache.getUnchecked(step / 2), UTF_8);
    return List.of(
        table, subsets.next(), statistics.mean(), seen.mightContain(1), cache.stats().hitCount());
  }

  @Override
  public Object finish() {
    return hasher.hash();
  }
}
