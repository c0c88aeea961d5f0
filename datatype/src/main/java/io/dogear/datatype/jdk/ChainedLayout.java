package io.dogear.datatype.jdk;

import static java.util.Objects.requireNonNull;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes and rebuilds a hash table with chained bins exactly: its capacity, the order in each bin,
 * and the shape of each bin that has become a tree. All three decide the order of iteration, now
 * and after later changes. No key's {@code hashCode} is called while the table is rebuilt.
 */
final class ChainedLayout {
  static final ChainedLayout HASH_MAP =
      new ChainedLayout("java.util.HashMap", "$Node", "value", "size", "threshold", "loadFactor");
  static final ChainedLayout HASHTABLE =
      new ChainedLayout(
          "java.util.Hashtable", "$Entry", "value", "count", "threshold", "loadFactor");
  static final ChainedLayout CONCURRENT =
      new ChainedLayout(
          "java.util.concurrent.ConcurrentHashMap", "$Node", "val", "baseCount", "sizeCtl");

  /** The hash of the node that stands for a tree in a {@code ConcurrentHashMap}'s table. */
  private static final int TREE_BIN = -2;

  private static final List<String> TREE_LINKS = List.of("parent", "left", "right");

  /** A bin's nodes, in the order of iteration. */
  record Bin(int index, List<Object> nodes) {}

  /** A table's bins that are not empty. */
  record Snapshot(int capacity, List<Bin> bins) {}

  private final JdkFields map;
  private final JdkFields node;
  private final @Nullable JdkFields treeNode;
  private final @Nullable JdkFields treeBin;
  private final String valueField;
  private final String sizeField;
  private final List<String> growthFields;

  private ChainedLayout(
      String name, String nodeName, String valueField, String sizeField, String... growthFields) {
    this.map = new JdkFields(name);
    this.node = new JdkFields(name + nodeName);
    this.treeNode = name.endsWith("HashMap") ? new JdkFields(name + "$TreeNode") : null;
    this.treeBin = name.contains("Concurrent") ? new JdkFields(name + "$TreeBin") : null;
    this.valueField = valueField;
    this.sizeField = sizeField;
    this.growthFields = List.of(growthFields);
  }

  /** The bins, or null if another thread is in the middle of resizing the table. */
  @Nullable Snapshot snapshot(Object table) {
    @Nullable Object[] heads = (Object[]) map.get(table, "table");
    if (heads == null) {
      return new Snapshot(0, List.of());
    }
    List<Bin> bins = new ArrayList<>();
    for (int index = 0; index < heads.length; index++) {
      Object first = heads[index];
      if (treeBin != null && first != null && node.getInt(first, "hash") < 0) {
        if (!treeBin.type.isInstance(first)) {
          return null;
        }
        first = treeBin.get(first, "first");
      }
      if (first != null) {
        List<Object> nodes = new ArrayList<>(1);
        for (Object each = first; each != null; each = node.get(each, "next")) {
          nodes.add(each);
        }
        bins.add(new Bin(index, nodes));
      }
    }
    return treeBin != null && map.getInt(table, "sizeCtl") < 0
        ? null
        : new Snapshot(heads.length, bins);
  }

  /** Writes a table. The map behind a set has no values to write. */
  void write(TableLayouts tables, Output out, Object table, Snapshot snapshot, boolean values) {
    growthFields.forEach(field -> out.writeInt(map.getInt(table, field)));
    out.writeInt(snapshot.capacity);
    out.writeInt(snapshot.bins.size());
    for (Bin bin : snapshot.bins) {
      boolean tree = treeNode != null && treeNode.type.isInstance(bin.nodes.getFirst());
      out.writeVarInt(bin.index, true);
      out.writeVarInt(bin.nodes.size(), true);
      out.writeBoolean(tree);
      for (Object each : bin.nodes) {
        out.writeInt(node.getInt(each, "hash"));
        tables.writeKey(out, node.get(each, "key"), false);
        if (values) {
          tables.graph.writeClassAndObject(out, node.get(each, valueField));
        }
      }
      if (tree) {
        writeTree(out, bin.nodes);
      }
    }
  }

  private void writeTree(Output out, List<Object> nodes) {
    JdkFields tree = requireNonNull(treeNode);
    IdentityHashMap<@Nullable Object, Integer> places = new IdentityHashMap<>();
    nodes.forEach(each -> places.put(each, places.size() + 1));
    for (Object each : nodes) {
      TREE_LINKS.forEach(
          link -> out.writeVarInt(places.getOrDefault(tree.get(each, link), 0), true));
      out.writeBoolean(tree.getBoolean(each, "red"));
    }
  }

  /**
   * Fills a blank table.
   *
   * @param present the value of every entry if the table is behind a set, and otherwise null
   */
  void read(TableLayouts tables, Input in, Object table, @Nullable Object present) {
    growthFields.forEach(field -> map.setInt(table, field, in.readInt()));
    int capacity = in.readInt();
    Object[] heads = (Object[]) Array.newInstance(node.type, capacity);
    map.set(table, "table", capacity == 0 ? null : heads);
    int size = 0;
    for (int bins = in.readInt(); bins > 0; bins--) {
      int index = in.readVarInt(true);
      int length = in.readVarInt(true);
      boolean tree = in.readBoolean();
      List<Object> nodes = new ArrayList<>(1);
      while (nodes.size() < length) {
        Object made = (tree ? requireNonNull(treeNode) : node).allocate();
        node.setInt(made, "hash", in.readInt());
        node.set(made, "key", tables.readKey(in));
        node.set(made, valueField, present != null ? present : tables.graph.readClassAndObject(in));
        if (!nodes.isEmpty()) {
          node.set(nodes.getLast(), "next", made);
        }
        nodes.add(made);
      }
      heads[index] = tree ? readTree(in, nodes) : nodes.getFirst();
      size += length;
    }
    setSize(table, size);
  }

  private void setSize(Object table, int size) {
    if (treeBin == null) {
      map.setInt(table, sizeField, size);
    } else {
      map.setLong(table, sizeField, size);
    }
  }

  /** Links the nodes of a tree, and gives what stands for the tree in the table. */
  private Object readTree(Input in, List<Object> nodes) {
    JdkFields tree = requireNonNull(treeNode);
    Object root = null;
    Object previous = null;
    for (Object each : nodes) {
      for (String link : TREE_LINKS) {
        int place = in.readVarInt(true);
        tree.set(each, link, place == 0 ? null : nodes.get(place - 1));
      }
      tree.setBoolean(each, "red", in.readBoolean());
      tree.set(each, "prev", previous);
      previous = each;
      root = tree.get(each, "parent") == null ? each : root;
    }
    if (root == null) {
      throw new KryoException("a tree in a hash table has no root");
    } else if (treeBin == null) {
      return nodes.getFirst();
    }
    Object bin = treeBin.allocate();
    treeBin.setInt(bin, "hash", TREE_BIN);
    treeBin.set(bin, "root", root);
    treeBin.set(bin, "first", nodes.getFirst());
    return bin;
  }

  /** Puts the entries in again, by the hashes that their keys have now. */
  void rehash(Object table) {
    Snapshot old = requireNonNull(snapshot(table));
    // A subclass's own methods must not see this, so the work is done in a plain map.
    Map<@Nullable Object, @Nullable Object> plain = blank(old.capacity);
    for (Bin bin : old.bins) {
      bin.nodes.forEach(each -> plain.put(node.get(each, "key"), node.get(each, valueField)));
    }
    map.set(table, "table", map.get(plain, "table"));
    map.setInt(table, growthFields.getFirst(), map.getInt(plain, growthFields.getFirst()));
    setSize(table, plain.size());
  }

  @SuppressWarnings("unchecked") // The three classes are maps.
  private Map<@Nullable Object, @Nullable Object> blank(int capacity) {
    try {
      return (Map<@Nullable Object, @Nullable Object>)
          map.type.getConstructor(int.class).newInstance(capacity);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
