package io.dogear.image.jdk.table;

import io.dogear.base.failure.DamagedDataException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table with linear probing, whose slots hold a key, or a key and a value. */
final class OpenTable extends HashTable {
  private final boolean byIdentity;
  private final int width;

  OpenTable(Class<?> type, String slotsField, int width) {
    super(type, slotsField);
    byIdentity = type == IdentityHashMap.class;
    this.width = width;
  }

  @Override
  List<Object> keys(Object table, int limit) {
    List<Object> keys = new ArrayList<>();
    @Nullable Object[] slots = slots(table);
    for (int i = 0; i < slots.length; i += width) {
      Object key = slots[i];
      if (key != null) {
        keys.add(key);
      }
    }
    return keys;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  boolean rehash(Object table, int limit, ChangedHashes changedHashes) {
    @Nullable Object[] slots = slots(table);
    boolean lost = false;
    for (Object key : keys(table, limit)) {
      lost =
          lost
              || ((byIdentity || changedHashes.mayAffect(key))
                  && slots[probe(slots, key)] != key
                  && (byIdentity || changedHashes.isHeldBy(key)));
    }
    if (lost) {
      @Nullable Object[] placed = new Object[slots.length];
      for (int i = 0; i < slots.length; i += width) {
        Object key = slots[i];
        if (key != null) {
          System.arraycopy(slots, i, placed, probe(placed, key), width);
        }
      }
      System.arraycopy(placed, 0, slots, 0, slots.length);
    }
    return lost;
  }

  /** The slot that holds a key, or the free one at which the search for it ends. */
  @SuppressWarnings("ReferenceEquality")
  private int probe(@Nullable Object[] slots, Object key) {
    int start;
    if (byIdentity) {
      int hash = System.identityHashCode(key);
      start = ((hash << 1) - (hash << 8)) & (slots.length - 1);
    } else {
      start = Math.floorMod(key.hashCode(), slots.length / width) * width;
    }
    for (int step = 0; step < slots.length; step += width) {
      int slot = (start + step) % slots.length;
      if (slots[slot] == null || slots[slot] == key) {
        return slot;
      }
    }
    throw new DamagedDataException("the heap makes no sense: a hash table has no free slot");
  }
}
