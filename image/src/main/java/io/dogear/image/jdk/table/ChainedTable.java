package io.dogear.image.jdk.table;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.image.jdk.hotspot.FieldOffsets;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.List;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A table of chains. Its nodes are relinked in place, so a {@code Map.Entry} that the program holds
 * still belongs to the table.
 */
final class ChainedTable extends HashTable {
  private final Class<?> type;
  private final Class<?> nodeType;
  private final long hashOffset;
  private final long keyOffset;
  private final long nextOffset;

  ChainedTable(Class<?> type, String nodeSuffix, String keyField) {
    super(type, "table");
    this.type = type;
    nodeType = JdkInternals.type(type.getName() + nodeSuffix);
    hashOffset = FieldOffsets.offset(nodeType, "hash");
    keyOffset = FieldOffsets.offset(nodeType, keyField);
    nextOffset = FieldOffsets.offset(nodeType, "next");
  }

  @Override
  List<Object> keys(Object table, int limit) {
    List<Object> keys = new ArrayList<>();
    for (Object node : nodes(table, limit)) {
      Object key = UNSAFE.getReference(node, keyOffset);
      if (key != null) {
        keys.add(key);
      }
    }
    return keys;
  }

  @Override
  boolean rehash(Object table, int limit, ChangedHashes changedHashes) {
    List<Object> nodes = nodes(table, limit);
    boolean changed = false;
    for (Object node : nodes) {
      Object key = UNSAFE.getReference(node, keyOffset);
      if (changedHashes.mayAffect(key)) {
        int hash = spread(key.hashCode());
        if (hash != UNSAFE.getInt(node, hashOffset) && changedHashes.isHeldBy(key)) {
          UNSAFE.putInt(node, hashOffset, hash);
          changed = true;
        }
      }
    }
    if (changed) {
      @Nullable Object[] slots = slots(table);
      Arrays.fill(slots, null);
      for (Object node : nodes.reversed()) {
        int slot = (UNSAFE.getInt(node, hashOffset) & Integer.MAX_VALUE) % slots.length;
        Object linked = type == HashMap.class && isTreeNode(node) ? untree(table, node) : node;
        UNSAFE.putReference(linked, nextOffset, slots[slot]);
        slots[slot] = linked;
      }
    }
    return changed;
  }

  List<Object> nodes(Object table, int limit) {
    List<Object> nodes = new ArrayList<>();
    for (Object head : slots(table)) {
      Object node = head;
      if (node != null && node.getClass().getName().endsWith("$TreeBin")) {
        node = FieldOffsets.reference(node, "first");
      }
      for (; node != null; node = UNSAFE.getReference(node, nextOffset)) {
        if (nodes.size() == limit || !nodeType.isInstance(node)) {
          throw new DamagedDataException(
              "the heap makes no sense: a " + type.getName() + " is tangled");
        }
        nodes.add(node);
      }
    }
    return nodes;
  }

  private int spread(int hash) {
    if (type == Hashtable.class) {
      return hash;
    }
    if (type == WeakHashMap.class) {
      int mixed = hash ^ (hash >>> 20) ^ (hash >>> 12);
      return mixed ^ (mixed >>> 7) ^ (mixed >>> 4);
    }
    int mixed = hash ^ (hash >>> 16);
    return type == ConcurrentHashMap.class ? mixed & Integer.MAX_VALUE : mixed;
  }

  private static boolean isTreeNode(Object node) {
    return node.getClass().getName().endsWith("$TreeNode");
  }

  /** A HashMap takes a chain that starts with a tree's node for a tree. */
  private static Object untree(Object map, Object node) {
    return Objects.requireNonNull(
        JdkMethods.call(HashMap.class, "replacementNode", map, node, null));
  }
}
