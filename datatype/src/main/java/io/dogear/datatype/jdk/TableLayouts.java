package io.dogear.datatype.jdk;

import static java.util.Objects.requireNonNull;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.util.Util;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Stores the JDK's hash tables in one object graph as they are laid out. Their own serial forms
 * keep only the entries, so a table that is read from one iterates in another order.
 */
public final class TableLayouts {
  private static final Set<Class<?>> TABLES =
      Set.of(
          HashMap.class,
          HashSet.class,
          Hashtable.class,
          ConcurrentHashMap.class,
          IdentityHashMap.class);

  /** A table that has been read, with its keys and the hashes that they had. */
  private record Restored(Object table, boolean byIdentity, Runnable rehash, List<Key> keys) {}

  private record Key(@Nullable Object key, int hash) {}

  /** Made on first use, as most variables hold no table. */
  private static final class Jdk {
    static final JdkFields SET = new JdkFields("java.util.HashSet");
    static final JdkFields PROPERTIES = new JdkFields("java.util.Properties");
    static final JdkFields IDENTITY = new JdkFields("java.util.IdentityHashMap");
    static final JdkFields IMMUTABLE_SET = new JdkFields("java.util.ImmutableCollections$SetN");
    static final JdkFields IMMUTABLE_MAP = new JdkFields("java.util.ImmutableCollections$MapN");
    static final JdkFields SERIAL_FORM = new JdkFields("java.util.CollSer");
  }

  final Kryo graph;
  private final List<Restored> restored = new ArrayList<>();
  private List<Key> currentKeys = new ArrayList<>();
  private boolean keysMayHashByIdentity;

  public TableLayouts(Kryo graph) {
    this.graph = graph;
  }

  /** Whether a key has been written whose hash may depend on some object's identity hash. */
  public boolean keysMayHashByIdentity() {
    return keysMayHashByIdentity;
  }

  /** A linked table keeps its order in its own serial form. */
  private static boolean isStored(Class<?> level, Object object) {
    return TABLES.contains(level)
        && !(object instanceof LinkedHashMap || object instanceof LinkedHashSet);
  }

  /** Writes one level of an object if that is a hash table, and says whether it did. */
  public boolean write(Class<?> level, Output out, Object object) {
    if (!isStored(level, object)) {
      return false;
    }
    if (level == IdentityHashMap.class) {
      out.writeBoolean(true);
      writeIdentityMap(out, object);
      return true;
    }
    Object table =
        level == HashSet.class
            ? requireNonNull(Jdk.SET.get(object, "map"))
            : object instanceof Properties
                ? requireNonNull(Jdk.PROPERTIES.get(object, "map"))
                : object;
    ChainedLayout layout = layoutOf(table);
    ChainedLayout.Snapshot snapshot = layout.snapshot(table);
    out.writeBoolean(snapshot != null);
    if (snapshot != null) {
      layout.write(this, out, table, snapshot, level != HashSet.class);
    }
    return snapshot != null;
  }

  /** The counterpart of {@link #write}. */
  public boolean read(Class<?> level, Input in, Object object) {
    if (!isStored(level, object) || !in.readBoolean()) {
      return false;
    }
    List<Key> outer = currentKeys;
    currentKeys = new ArrayList<>();
    boolean byIdentity = level == IdentityHashMap.class;
    Runnable rehash = byIdentity ? readIdentityMap(in, object) : readChained(level, in, object);
    restored.add(new Restored(object, byIdentity, rehash, currentKeys));
    currentKeys = outer;
    return true;
  }

  private Runnable readChained(Class<?> level, Input in, Object object) {
    Object table =
        level == HashSet.class
            ? new HashMap<>()
            : object instanceof Properties ? new ConcurrentHashMap<>() : object;
    if (level == HashSet.class) {
      Jdk.SET.set(object, "map", table);
    } else if (object instanceof Properties) {
      Jdk.PROPERTIES.set(object, "map", table);
    }
    ChainedLayout layout = layoutOf(table);
    layout.read(this, in, table, level == HashSet.class ? Jdk.SET.constant("PRESENT") : null);
    return () -> layout.rehash(table);
  }

  private static ChainedLayout layoutOf(Object table) {
    return table instanceof HashMap
        ? ChainedLayout.HASH_MAP
        : table instanceof Hashtable ? ChainedLayout.HASHTABLE : ChainedLayout.CONCURRENT;
  }

  /** An {@code IdentityHashMap} has each key in an even slot, and its value in the next. */
  private void writeIdentityMap(Output out, Object map) {
    @Nullable Object[] slots = (Object[]) requireNonNull(Jdk.IDENTITY.get(map, "table"));
    int size = Jdk.IDENTITY.getInt(map, "size");
    out.writeInt(slots.length);
    out.writeInt(size);
    for (int slot = 0; slot < slots.length; slot += 2) {
      Object key = slots[slot];
      if (key != null) {
        boolean isNull = Jdk.IDENTITY.constant("NULL_KEY").equals(key);
        if (size > 1 && (isNull || isBox(key))) {
          throw new KryoException(
              "an IdentityHashMap has the key %s, whose identity a restart can't keep, so the order of its entries would change; use a HashMap for such keys"
                  .formatted(isNull ? "null" : key + " (a " + key.getClass().getName() + ")"));
        }
        out.writeVarInt(slot, true);
        out.writeBoolean(isNull);
        writeKey(out, isNull ? null : key, true);
        graph.writeClassAndObject(out, slots[slot + 1]);
      }
    }
  }

  private Runnable readIdentityMap(Input in, Object map) {
    @Nullable Object[] slots = new Object[in.readInt()];
    int size = in.readInt();
    Jdk.IDENTITY.set(map, "table", slots);
    for (int left = size; left > 0; left--) {
      int slot = in.readVarInt(true);
      boolean isNull = in.readBoolean();
      Object key = readKey(in);
      slots[slot] = isNull ? Jdk.IDENTITY.constant("NULL_KEY") : key;
      slots[slot + 1] = graph.readClassAndObject(in);
      if (isNull) {
        // The JDK's stand-in for null has another hash in each JVM, so the entry must move.
        currentKeys.add(new Key(null, 1));
      }
    }
    Jdk.IDENTITY.setInt(map, "size", size);
    return () -> {
      IdentityHashMap<Object, @Nullable Object> plain = new IdentityHashMap<>(slots.length / 3);
      for (int slot = 0; slot < slots.length; slot += 2) {
        if (slots[slot] != null) {
          plain.put(slots[slot], slots[slot + 1]);
        }
      }
      Jdk.IDENTITY.set(map, "table", Jdk.IDENTITY.get(plain, "table"));
    };
  }

  /** Writes a key and its hash, by which the reader can tell whether the layout still holds. */
  void writeKey(Output out, @Nullable Object key, boolean byIdentity) {
    noteKey(key);
    keysMayHashByIdentity |= byIdentity;
    out.writeInt(hashOf(key, byIdentity));
    graph.writeClassAndObject(out, key);
  }

  @Nullable Object readKey(Input in) {
    int hash = in.readInt();
    Object key = graph.readClassAndObject(in);
    currentKeys.add(new Key(key, hash));
    return key;
  }

  private void noteKey(@Nullable Object key) {
    keysMayHashByIdentity |= key != null && !(key instanceof String) && !isBox(key);
  }

  private static boolean isBox(Object key) {
    return Util.isWrapperClass(key.getClass());
  }

  private static int hashOf(@Nullable Object key, boolean byIdentity) {
    return byIdentity ? System.identityHashCode(key) : Objects.hashCode(key);
  }

  /**
   * Orders the serial form of a {@code Set.of} or {@code Map.of} so that reading it puts each key
   * into the slot that it had. For that, the keys that may have wrapped round must come last.
   */
  public void orderSerialForm(Object original, Object form) {
    if (!form.getClass().getName().equals("java.util.CollSer") || original instanceof List) {
      return;
    }
    Object[] entries = (Object[]) requireNonNull(Jdk.SERIAL_FORM.get(form, "array"));
    int step = original instanceof Map ? 2 : 1;
    for (int i = 0; i < entries.length; i += step) {
      noteKey(entries[i]);
    }
    Object table =
        Jdk.IMMUTABLE_SET.type.isInstance(original)
            ? Jdk.IMMUTABLE_SET.get(original, "elements")
            : Jdk.IMMUTABLE_MAP.type.isInstance(original)
                ? Jdk.IMMUTABLE_MAP.get(original, "table")
                : null;
    if (table instanceof Object[] slots) {
      Collections.rotate(Arrays.asList(entries), -Math.max(0, Arrays.asList(slots).indexOf(null)));
    }
  }

  /**
   * Once the whole graph has been read, rehashes each table whose keys have other hashes than they
   * had. A new version of the program may compute them differently.
   *
   * @param refuse whether such a table is an error instead, unless it has no order to lose
   */
  public void verify(boolean refuse) {
    for (Restored each : restored) {
      for (Key key : each.keys) {
        if (hashOf(key.key, each.byIdentity) != key.hash) {
          if (refuse && each.keys.size() > 1 && key.key != null) {
            throw new KryoException(
                "a %s would iterate in another order, because its key of the class %s has an identity hash that this JVM can't give it again; a LinkedHashMap or LinkedHashSet keeps its order whatever the hashes are"
                    .formatted(each.table.getClass().getName(), key.key.getClass().getName()));
          }
          each.rehash.run();
          break;
        }
      }
    }
  }
}
