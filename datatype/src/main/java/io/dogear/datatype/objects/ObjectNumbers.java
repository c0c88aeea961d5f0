package io.dogear.datatype.objects;

import io.dogear.base.jdk.IdentityHashes;

/**
 * Numbers the objects of one message by identity, from 0. It is a hash table with open addressing,
 * which is emptied in a time that depends only on how many objects it has.
 *
 * <p>An object's first identity hash costs a slow call into the JVM. So an object that has no hash
 * yet is given one here. That hash encodes the object's number, and the object needs no slot.
 */
final class ObjectNumbers {
  /** What {@link #add} returns for an object that had no number yet. */
  static final int NEW = -1;

  private static final int FIRST_SLOTS = 64;
  private static final int KEPT_SLOTS = 1 << 20;
  private static final int MAX_SLOTS = 1 << 30;

  private static final int HASH_BITS = Integer.MAX_VALUE;

  /** Scatters consecutive serials, and differently from the serials of a checkpoint's heap walk. */
  private static final int SCATTER = 0x85eb_ca6b;

  private static final int SCATTER_INVERSE = 0xa5cb_9243;

  /**
   * Each slot has a hash in its high half, and a number plus {@link #base} in its low half. A slot
   * with less than the base is free, as it belongs to an earlier message.
   */
  private long[] slots = new long[FIRST_SLOTS];

  private final NumberedObjects objects = new NumberedObjects();
  private int base = 1;

  /** The serial of this message's first object. Serials run on, so that few hashes are equal. */
  private int firstSerial = System.identityHashCode(this);

  private int usedSlots;

  /** The number that an object already has, or else {@link #NEW}, and it gets the next number. */
  int add(Object object) {
    int offered = ((firstSerial + objects.size()) * SCATTER) & HASH_BITS;
    if (!IdentityHashes.works() || !IdentityHashes.giveIfNone(object, offered)) {
      int number = addHashed(object, System.identityHashCode(object));
      if (number != NEW) {
        return number;
      }
    }
    objects.add(object);
    return NEW;
  }

  @SuppressWarnings("ReferenceEquality") // Equal objects are still two objects.
  private int addHashed(Object object, int hash) {
    int encoded = (hash * SCATTER_INVERSE - firstSerial) & HASH_BITS;
    if (encoded < objects.size() && objects.get(encoded) == object) {
      return encoded;
    }
    long[] table = slots;
    int mask = table.length - 1;
    int index = homeOf(hash, mask);
    for (; (int) table[index] >= base; index = (index + 1) & mask) {
      long slot = table[index];
      if ((int) (slot >>> Integer.SIZE) == hash && objects.get((int) slot - base) == object) {
        return (int) slot - base;
      }
    }
    table[index] = (long) hash << Integer.SIZE | (base + objects.size());
    if (++usedSlots > mask / 2) {
      growTable();
    }
    return NEW;
  }

  private static int homeOf(int hash, int mask) {
    return (int) ((hash * 0x9e37_79b9_7f4a_7c15L) >>> Integer.SIZE) & mask;
  }

  private void growTable() {
    long[] old = slots;
    if (old.length == MAX_SLOTS) {
      throw BoundedOutput.tooLarge();
    }
    slots = new long[2 * old.length];
    int mask = slots.length - 1;
    for (long slot : old) {
      if ((int) slot >= base) {
        int index = homeOf((int) (slot >>> Integer.SIZE), mask);
        while (slots[index] != 0) {
          index = (index + 1) & mask;
        }
        slots[index] = slot;
      }
    }
  }

  /** Forgets all objects. */
  void clear() {
    int count = objects.size();
    if (slots.length > KEPT_SLOTS || base > MAX_SLOTS / 2 - count) {
      slots = new long[FIRST_SLOTS];
      base = 1;
    } else {
      base += count;
    }
    firstSerial += count;
    usedSlots = 0;
    objects.clear();
  }
}
