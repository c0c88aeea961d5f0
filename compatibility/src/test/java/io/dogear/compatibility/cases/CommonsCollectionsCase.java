package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.commons.collections4.MultiSet;
import org.apache.commons.collections4.map.LRUMap;
import org.apache.commons.collections4.map.ReferenceMap;
import org.apache.commons.collections4.multiset.HashMultiSet;
import org.apache.commons.collections4.trie.PatriciaTrie;

@Library(
    name = "Commons Collections",
    use = "An LRU map, a multiset, a trie and a map of soft references",
    jars = "commons-collections4")
public final class CommonsCollectionsCase implements SteppedUse {

  private final LRUMap<Object, Integer> recent = new LRUMap<>(4);
  private final MultiSet<Integer> counts = new HashMultiSet<>();
  private final PatriciaTrie<Integer> trie = new PatriciaTrie<>();
  private final ReferenceMap<Class<?>, Integer> byClass = new ReferenceMap<>();

  @Override
  public Object step(int step) {
    recent.put(List.of(TimeUnit.values()).get(step), step);
    counts.add(step % 2);
    trie.put("k" + step * 7, step);
    byClass.merge(String.class, step, Integer::sum);
    return List.of(
        recent.containsKey(TimeUnit.MICROSECONDS),
        recent,
        counts,
        trie.prefixMap("k2").keySet(),
        byClass);
  }
}
