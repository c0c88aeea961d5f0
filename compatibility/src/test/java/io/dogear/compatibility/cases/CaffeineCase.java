package io.dogear.compatibility.cases;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.time.Duration;
import java.util.List;

@Library(
    name = "Caffeine",
    use = "A bounded loading cache with expiry, maintained by the common pool",
    jars = "caffeine")
public final class CaffeineCase implements SteppedUse {

  private final LoadingCache<Integer, Double> cache =
      Caffeine.newBuilder()
          .maximumSize(100)
          .expireAfterWrite(Duration.ofHours(1))
          .recordStats()
          .build(key -> Math.sqrt(key));

  @Override
  public Object step(int step) {
    return List.of(
        cache.get(step), cache.get(step / 2), cache.stats().hitCount(), cache.estimatedSize());
  }
}
