package io.dogear.messaging.file;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A type beside the plain list of its primitives, by which a model places every byte. */
record ListedType(TypeMap map, List<Value> values) {
  record Value(long at, int width) {}

  private static final List<Primitive> PRIMITIVES =
      List.of(Primitive.BYTE, Primitive.SHORT, Primitive.INT, Primitive.DOUBLE);

  static ListedType of(Primitive primitive) {
    return new ListedType(TypeMap.of(primitive), List.of(new Value(0, primitive.bytes())));
  }

  /**
   * A type whose values never overlap, even in several items.
   *
   * @param ascending whether each value must lie after the one before
   */
  static ListedType random(Random random, int depth, boolean ascending) {
    if (depth == 0) {
      return of(PRIMITIVES.get(random.nextInt(PRIMITIVES.size())));
    }
    int blocks = 1 + random.nextInt(5);
    long[] lengths = new long[blocks];
    long[] places = new long[blocks];
    ListedType[] members = new ListedType[blocks];
    boolean regular = random.nextBoolean();
    long gap = 0;
    long end = random.nextLong(2) * random.nextInt(9);
    boolean backwards = !ascending && random.nextBoolean();
    for (int n = 0; n < blocks; n++) {
      int i = backwards ? blocks - 1 - n : n;
      int before = backwards ? i + 1 : i - 1;
      boolean again = regular && n > 0;
      members[i] = again ? members[before] : random(random, random.nextInt(depth), ascending);
      lengths[i] = again ? lengths[before] : 1 + random.nextInt(4);
      gap =
          again ? gap : random.nextLong(2) * random.nextInt(random.nextInt(20) == 0 ? 30_000 : 12);
      places[i] = end;
      end += lengths[i] * members[i].map.extent() + gap;
    }
    List<Value> values = new ArrayList<>();
    TypeMap[] maps = new TypeMap[blocks];
    for (int i = 0; i < blocks; i++) {
      maps[i] = members[i].map;
      for (long item = 0; item < lengths[i]; item++) {
        long origin = places[i] + item * maps[i].extent();
        members[i].values.forEach(value -> values.add(new Value(origin + value.at, value.width)));
      }
    }
    return new ListedType(TypeMap.resized(TypeMap.struct(lengths, places, maps), 0, end), values);
  }

  /** Where each byte of one item lies, with the bytes of each value perhaps in reverse. */
  long[] bytes(boolean reversed) {
    long[] places = new long[(int) map.size()];
    int next = 0;
    for (Value value : values) {
      for (int i = 0; i < value.width; i++) {
        places[next++] = value.at + (reversed ? value.width - 1 - i : i);
      }
    }
    return places;
  }
}
