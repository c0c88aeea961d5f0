package io.dogear.image.heap;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.fuzz.ReaderFuzzing;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.heaptests.LanguageCases;
import io.dogear.image.jdk.hotspot.ImmutableCollectionSalt;
import io.dogear.messaging.engine.Send;
import io.dogear.store.part.MemoryParts;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.time.DayOfWeek;
import java.util.*;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/** An input is the five parts of a heap, each with its length first. */
class HeapFuzzTest extends ReaderFuzzing {
  private static final List<String> PARTS =
      List.of(
          HeapFormat.HEADER,
          HeapFormat.OBJECTS,
          HeapFormat.FIELDS,
          HeapFormat.RECORDS,
          HeapFormat.BLOCKS);

  @Override
  @SuppressWarnings("IdentityHashMapUsage")
  protected List<byte[]> seeds() {
    Object[] numbers = new Object[200];
    Arrays.setAll(numbers, i -> i % 2 == 0 ? new int[i % 9] : new Object[] {numbers, (double) i});
    Map<Object, Object> keyed =
        new HashMap<>(
            Map.of(DayOfWeek.MONDAY, 1, List.of(String.class), 2, "k", LanguageCases.Mood.LOUD));
    return List.of(
        joined(numbers),
        joined(
            List.of(
                keyed,
                new WeakHashMap<>(keyed),
                new IdentityHashMap<>(keyed),
                Set.copyOf(keyed.keySet()),
                new long[40])),
        joined(
            new Object[] {
              ByteBuffer.allocateDirect(300).asIntBuffer(),
              ByteBuffer.allocate(9),
              Arena.ofAuto().allocate(20)
            }),
        joined(
            new Object[] {
              LanguageCases.byLength(),
              new Send(),
              TypeMap.vector(2, 1, 3, TypeMap.of(Primitive.INT))
            }));
  }

  @Override
  protected void read(byte[] input) {
    MemoryParts parts = new MemoryParts();
    ByteBuffer in = ByteBuffer.wrap(input);
    for (String name : PARTS) {
      int length = in.remaining() < Character.BYTES ? 0 : in.getChar();
      byte[] part = new byte[Math.min(length, in.remaining())];
      in.get(part);
      parts.contents().put(name, part);
    }
    // Any salt is valid, and would reorder the test runner's own sets.
    try (HeapInput head = new HeapInput(parts.open(HeapFormat.HEADER))) {
      head.unsigned();
      head.unsigned();
      if (head.signed() != ImmutableCollectionSalt.current()) {
        throw new DamagedDataException("another salt");
      }
    }
    Heaps.restore(parts);
  }

  private static byte[] joined(Object value) {
    Map<String, byte[]> parts = Heaps.save(value).contents();
    ByteBuffer out = ByteBuffer.allocate(1 << 16);
    for (String name : PARTS) {
      byte[] part = parts.getOrDefault(name, new byte[0]);
      out.putChar((char) part.length).put(part);
    }
    return Arrays.copyOf(out.array(), out.position());
  }
}
