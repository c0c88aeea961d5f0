package io.dogear.image.jdk.table;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.image.jdk.hotspot.FieldOffsets;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One of the JDK's kinds of hash table, seen through its fields: no override ever runs. */
abstract sealed class HashTable permits ChainedTable, OpenTable {
  private final long slotsOffset;

  HashTable(Class<?> type, String slotsField) {
    slotsOffset = FieldOffsets.offset(type, slotsField);
  }

  /** The kind of table that this object is, if any. */
  static @Nullable HashTable of(Object object) {
    if (object instanceof HashMap) {
      return Kinds.HASH_MAP;
    } else if (object instanceof ConcurrentHashMap) {
      return Kinds.CONCURRENT;
    } else if (object instanceof Hashtable) {
      return Kinds.HASHTABLE;
    } else if (object instanceof WeakHashMap) {
      return Kinds.WEAK;
    } else if (object instanceof IdentityHashMap) {
      return Kinds.IDENTITY;
    }
    Class<?> type = object.getClass();
    return type == Kinds.SET_N ? Kinds.SET_OF : type == Kinds.MAP_N ? Kinds.MAP_OF : null;
  }

  /** As {@link #of}, but also for the array of a table of chains, which stands for its table. */
  static @Nullable HashTable ofTableOrSlots(Object object) {
    if (!(object instanceof Object[])) {
      return of(object);
    }
    return switch (object.getClass().getComponentType().getName()) {
      case "java.util.HashMap$Node" -> Kinds.HASH_MAP;
      case "java.util.concurrent.ConcurrentHashMap$Node" -> Kinds.CONCURRENT;
      case "java.util.Hashtable$Entry" -> Kinds.HASHTABLE;
      case "java.util.WeakHashMap$Entry" -> Kinds.WEAK;
      default -> null;
    };
  }

  final @Nullable Object[] slots(Object table) {
    Object slots = table instanceof Object[] ? table : UNSAFE.getReference(table, slotsOffset);
    return slots == null ? new Object[0] : (Object[]) slots;
  }

  /** The keys, but for null. There are no more than a limit, unless the table is damaged. */
  abstract List<Object> keys(Object table, int limit);

  /** Moves each key to where its present hash leads, and says whether any had to move. */
  abstract boolean rehash(Object table, int limit, ChangedHashes changedHashes);

  /** Whether a key's hash code is the same in every JVM. */
  static boolean hasFixedHash(Object key) {
    return key instanceof String
        || key instanceof Integer
        || key instanceof Long
        || key instanceof Character
        || key instanceof Boolean
        || key instanceof Double;
  }

  private static final class Kinds {
    static final Class<?> SET_N = JdkInternals.type("java.util.ImmutableCollections$SetN");
    static final Class<?> MAP_N = JdkInternals.type("java.util.ImmutableCollections$MapN");
    static final HashTable HASH_MAP = new ChainedTable(HashMap.class, "$Node", "key");
    static final HashTable CONCURRENT = new ChainedTable(ConcurrentHashMap.class, "$Node", "key");
    static final HashTable HASHTABLE = new ChainedTable(Hashtable.class, "$Entry", "key");
    static final HashTable WEAK = new ChainedTable(WeakHashMap.class, "$Entry", "referent");
    static final HashTable IDENTITY = new OpenTable(IdentityHashMap.class, "table", 2);
    static final HashTable SET_OF = new OpenTable(SET_N, "elements", 1);
    static final HashTable MAP_OF = new OpenTable(MAP_N, "table", 2);
  }
}
