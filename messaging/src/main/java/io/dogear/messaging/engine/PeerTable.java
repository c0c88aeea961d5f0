package io.dogear.messaging.engine;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What a rank keeps for each peer that it has dealt with. The table's size follows the number of
 * such peers, and not the size of the job. Nothing is ever removed.
 *
 * <p>The engine's holder may call any method. Any other thread may call {@link #size} and {@link
 * #at}.
 */
final class PeerTable<T> {
  private static final int FIRST_SLOTS = 16;

  /** By slot, the peer plus 1, or 0 for a free slot. At most a quarter of the slots are taken. */
  private int[] keys = new int[FIRST_SLOTS];

  private @Nullable Object[] values = new Object[FIRST_SLOTS];
  private volatile Object[] inOrder = new Object[FIRST_SLOTS / 4];
  private volatile int size;

  @SuppressWarnings("unchecked")
  @Nullable T get(int peer) {
    int home = homeOf(peer, keys);
    return (T) values[keys[home] == peer + 1 ? home : slotOf(peer, keys)];
  }

  /** The peer's slot, or else the free slot that the peer would take. */
  private static int slotOf(int peer, int[] keys) {
    int slot = homeOf(peer, keys);
    while (keys[slot] != peer + 1 && keys[slot] != 0) {
      slot = (slot + 1) & (keys.length - 1);
    }
    return slot;
  }

  /** A rank's peers often lie powers of two apart, so their low bits alone would collide. */
  private static int homeOf(int peer, int[] keys) {
    return ((peer * 0x9E3779B9) >>> 15) & (keys.length - 1);
  }

  /** Makes sure that the next {@link #add} allocates nothing. */
  void reserve() {
    if (size < inOrder.length) {
      return;
    }
    int[] moreKeys = new int[2 * keys.length];
    @Nullable Object[] moreValues = new Object[moreKeys.length];
    inOrder = Arrays.copyOf(inOrder, 2 * size);
    for (int old = 0; old < keys.length; old++) {
      if (keys[old] != 0) {
        int slot = slotOf(keys[old] - 1, moreKeys);
        moreKeys[slot] = keys[old];
        moreValues[slot] = values[old];
      }
    }
    keys = moreKeys;
    values = moreValues;
  }

  /** Adds a peer that the table does not have. */
  void add(int peer, T value) {
    reserve();
    int slot = slotOf(peer, keys);
    keys[slot] = peer + 1;
    values[slot] = value;
    int index = size;
    inOrder[index] = value;
    size = index + 1;
  }

  int size() {
    return size;
  }

  /** The values by index, in the order in which they were added. */
  @SuppressWarnings("unchecked")
  T at(int index) {
    return (T) inOrder[index];
  }

  /** The peers, in rising order. */
  int[] peers() {
    int[] peers = new int[size];
    int found = 0;
    for (int key : keys) {
      if (key != 0) {
        peers[found++] = key - 1;
      }
    }
    Arrays.sort(peers);
    return peers;
  }
}
