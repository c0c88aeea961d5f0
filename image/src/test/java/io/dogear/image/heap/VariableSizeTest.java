package io.dogear.image.heap;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.store.part.MemoryParts;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class VariableSizeTest {
  private record Variables(List<Object> values) implements Stateful {
    @Override
    public String recordKind() {
      return "variables/1";
    }

    @Override
    public void saveRecord(RecordWriter out) {
      for (int i = 0; i < values.size(); i++) {
        out.writeReference(values.get(i), "v" + i);
      }
    }

    @Override
    public void loadRecord(RecordReader in) {
      throw new UnsupportedOperationException();
    }
  }

  @Test
  void eachObjectOfARandomGraphCountsForTheVariableThatReachesItFirst() {
    for (int seed = 0; seed < 100; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      List<Object> nodes = new ArrayList<>();
      for (int i = 0; i < 200; i++) {
        nodes.add(new Object[1 + random.nextInt(4)]);
      }
      for (Object node : nodes) {
        Arrays.setAll(
            (Object[]) node,
            i -> i == 0 ? new byte[5000 + random.nextInt(5000)] : nodes.get(random.nextInt(200)));
      }
      List<Object> values = nodes.subList(0, 1 + random.nextInt(8));
      MemoryParts parts = new MemoryParts();
      HeapWriter.write(
          List.of(new Variables(values)), List.of(), getClass().getClassLoader(), parts);

      Map<String, List<Object>> model = ownedObjects(values);
      List<VariableSize> sizes = VariableSize.readAll(parts);
      assertThat(sizes).hasSize(values.size());
      assertThat(sizes).extracting(size -> -size.bytes()).isSorted();
      for (VariableSize size : sizes) {
        List<Object> owned = model.get(size.name());
        long data = owned.stream().mapToLong(o -> o instanceof byte[] b ? b.length : 0).sum();
        assertThat(size.objects()).as("seed %d", seed).isEqualTo(owned.size());
        assertThat(size.bytes()).as("seed %d", seed).isBetween(data, data + 20L * owned.size());
      }
    }
  }

  private static Map<String, List<Object>> ownedObjects(List<Object> values) {
    IdentityHashMap<Object, String> owners = new IdentityHashMap<>();
    values.forEach(value -> owners.put(value, "v" + owners.size()));
    Map<String, List<Object>> owned = new HashMap<>();
    for (Queue<Object> queue = new ArrayDeque<>(values); !queue.isEmpty(); ) {
      Object next = queue.remove();
      owned.computeIfAbsent(owners.get(next), _ -> new ArrayList<>()).add(next);
      for (Object child : next instanceof Object[] array ? array : new Object[0]) {
        if (owners.putIfAbsent(child, owners.get(next)) == null) {
          queue.add(child);
        }
      }
    }
    return owned;
  }
}
