package io.dogear.datatype.jdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.datatype.objects.IdentityHashRestorer;
import io.dogear.datatype.objects.StoredObjects;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.random.RandomGenerator;
import java.util.random.RandomGeneratorFactory;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TableLayoutsTest {
  private static final IdentityHashRestorer NONE = (object, _) -> System.identityHashCode(object);

  /** Many of these share a hash, so bins become trees. */
  private record Key(int value) implements Comparable<Key> {
    @Override
    public int hashCode() {
      return value % 3 == 0 ? value % 2 * 64 : value * 977;
    }

    @Override
    public int compareTo(Key other) {
      return Integer.compare(value, other.value);
    }
  }

  private static final class ByTens implements Comparator<Object> {
    @Override
    public int compare(Object one, Object other) {
      return Integer.compare(((Key) one).value / 10, ((Key) other).value / 10);
    }
  }

  @Test
  @SuppressWarnings("JdkObsolete")
  void aRestoredCollectionIteratesLikeItsOriginalThroughLaterChanges() {
    for (int seed = 0; seed < 40; seed++) {
      List<Collection<Object>> originals =
          List.of(
              new HashSet<>(),
              new HashSet<>(1000, 3f),
              Collections.newSetFromMap(new HashMap<>(seed)),
              Collections.newSetFromMap(new Hashtable<>(seed + 1)),
              Collections.newSetFromMap(asMap(new Properties())),
              ConcurrentHashMap.newKeySet(seed),
              new PriorityQueue<>(new ByTens()),
              new PriorityBlockingQueue<>(1, new ByTens()));
      for (Collection<Object> original : originals) {
        change(original, new Random(seed), seed * 12);
        Collection<Object> copy = restored(original);
        for (int round = 0; round < 4; round++) {
          assertThat(new ArrayList<>(copy))
              .as("seed %d", seed)
              .isEqualTo(new ArrayList<>(original));
          assertThat(change(copy, new Random(round), 200))
              .isEqualTo(change(original, new Random(round), 200));
        }
      }
    }
  }

  @SuppressWarnings("unchecked")
  private static Map<Object, Boolean> asMap(Map<?, ?> properties) {
    return (Map<Object, Boolean>) properties;
  }

  /** Adds and removes keys, and gives the result of each change. */
  private static List<Boolean> change(Collection<Object> keys, Random random, int times) {
    List<Boolean> results = new ArrayList<>();
    for (int i = 0; i < times; i++) {
      Key key = new Key(random.nextInt(300));
      results.add(random.nextInt(3) == 0 ? keys.remove(key) : keys.add(key));
    }
    return results;
  }

  @Test
  void anImmutableSetOrMapKeepsItsOrder() {
    Random random = new Random(1);
    for (int i = 0; i < 200; i++) {
      Set<Integer> set = random.ints(12).boxed().collect(Collectors.toUnmodifiableSet());
      Map<Integer, Integer> map =
          set.stream().collect(Collectors.toUnmodifiableMap(key -> key, key -> -key));
      assertThat(new ArrayList<>(restored(set))).isEqualTo(new ArrayList<>(set));
      assertThat(restored(map).toString()).isEqualTo(map.toString());
    }
  }

  @Test
  void aTableWhoseOrderCannotBeKeptIsRefusedByNameOrElseRehashed() {
    Map<Object, String> byArray = new HashMap<>();
    IntStream.range(0, 20).forEach(i -> byArray.put(new int[] {i}, "v" + i));
    byte[] encoded = StoredObjects.encode(byArray);
    assertThatThrownBy(() -> StoredObjects.decode(encoded, NONE))
        .hasMessageContainingAll("java.util.HashMap", "another order", "[I");
    Map<?, ?> rehashed = (Map<?, ?>) StoredObjects.decode(encoded);
    assertThat(rehashed.keySet()).hasSize(20).allMatch(rehashed::containsKey);

    IdentityHashMap<Object, String> boxes = new IdentityHashMap<>();
    List.of(1, 2).forEach(box -> boxes.put(box, "v"));
    assertThatThrownBy(() -> StoredObjects.encode(boxes))
        .hasMessageContainingAll("IdentityHashMap", "java.lang.Integer");
  }

  @Test
  void everySeededGeneratorGoesOnWithItsSequence() {
    List<RandomGenerator> generators = new ArrayList<>(List.of(new SplittableRandom(1).split()));
    RandomGeneratorFactory.all()
        .filter(factory -> !factory.isStochastic())
        .forEach(factory -> generators.add(factory.create(7)));
    assertThat(generators).hasSizeGreaterThan(10);
    for (RandomGenerator generator : generators) {
      double _ = generator.nextGaussian();
      RandomGenerator copy = restored(generator);
      assertThat(copy.nextGaussian()).isEqualTo(generator.nextGaussian());
      assertThat(copy.longs(40).toArray()).isEqualTo(generator.longs(40).toArray());
    }
  }

  @SuppressWarnings("unchecked")
  private static <T> T restored(T original) {
    return (T) StoredObjects.decode(StoredObjects.encode(original), NONE);
  }
}
