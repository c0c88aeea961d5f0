package io.dogear.image.heap;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.jdk.IdentityHashes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The table is compared with a map, over several walks of a heap that changes in between. */
class ObjectTableTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void everyObjectGetsOneNumberAndKeepsItsParent(int seed) {
    Random random = new Random(seed);
    List<Object> heap = new ArrayList<>();
    IntStream.range(0, 40_000).forEach(_ -> heap.add(new Object()));
    for (int walk = 0; walk < 4; walk++) {
      compareWalk(heap, random);
      for (int change = 0; change < 500; change++) {
        Object added = new Object();
        // Some share a hash with another object, some have the JVM's hash, and the rest have none.
        if (change % 3 == 0) {
          IdentityHashes.offer(added, heap.get(random.nextInt(heap.size())).hashCode());
        } else if (change % 3 == 1) {
          int _ = added.hashCode();
        }
        heap.remove(random.nextInt(heap.size()));
        heap.add(random.nextInt(heap.size()), added);
      }
      if (walk == 2) {
        Collections.shuffle(heap, random);
      }
    }
  }

  @Test
  void objectsThatAnEarlierReleaseHashedInTheOrderOfItsWalkTakeUnderSixBytes() {
    Object[] heap = new Object[200_000];
    HashedObjects table = new HashedObjects();
    int first = 12_345;
    for (int number = 0; number < heap.length; number++) {
      heap[number] = new Object();
      table.add(heap[number], first + number, number);
    }

    assertThat(IntStream.range(0, heap.length).filter(i -> table.find(heap[i], first + i) != i))
        .isEmpty();
    assertThat(table.find(new Object(), first + 100)).isEqualTo(-1);
    assertThat(table.bytes()).isLessThan(6L * heap.length);
  }

  private static void compareWalk(List<Object> heap, Random random) {
    ObjectTable table = new ObjectTable(_ -> true, new WalkMemory(() -> Long.MAX_VALUE));
    Map<Object, Integer> numbers = new HashMap<>();
    List<Integer> parents = new ArrayList<>();
    int parent = ObjectTable.NO_PARENT;
    for (int next = 0; next < heap.size(); ) {
      Object object = heap.get(next > 0 && random.nextBoolean() ? random.nextInt(next) : next++);
      if (random.nextInt(4) == 0) {
        parent = Math.min(table.size() - 1, parent + random.nextInt(1 << random.nextInt(9)));
      }
      int number = table.number(object, parent, ObjectTable.NO_SLOT);
      if (numbers.putIfAbsent(object, parents.size()) == null) {
        parents.add(parent);
      }
      if (number != numbers.get(object) || !table.get(number).equals(object)) {
        throw new AssertionError("object " + numbers.get(object) + " got the number " + number);
      }
    }
    table.finish();
    assertThat(IntStream.range(0, table.size()).map(table::parent).boxed().toList())
        .isEqualTo(parents);
  }

  @Test
  void narrowIntsHoldEveryNumberBelowTheirLimit() {
    for (int limit : new int[] {1, 2, 256, 257, 65_536, 65_537, Integer.MAX_VALUE}) {
      NarrowInts ints = new NarrowInts(2, limit);
      ints.set(0, limit - 1);
      ints.set(1, limit / 3);
      assertThat(List.of(ints.get(0), ints.get(1))).containsExactly(limit - 1, limit / 3);
    }
  }
}
