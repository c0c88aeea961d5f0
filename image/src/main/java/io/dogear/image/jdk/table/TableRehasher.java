package io.dogear.image.jdk.table;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.image.jdk.hotspot.FieldOffsets;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.jdk.type.FieldLayout;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;

/** Repairs the hash tables in a restored heap. */
public final class TableRehasher {
  private TableRehasher() {}

  /**
   * Rehashes the JDK's tables whose keys have other hashes now. It runs the keys' {@code hashCode}.
   *
   * @throws RestartRefusedException if such a table is being walked, or if another library's table
   *     has lost a key
   */
  public static void rehash(Object[] objects, ChangedHashes changedHashes) {
    Set<Object> rehashed = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Object object : objects) {
      HashTable kind = HashTable.of(object);
      try {
        if (kind != null && kind.rehash(object, objects.length, changedHashes)) {
          rehashed.add(object);
          rehashed.add(kind.slots(object));
          if (kind instanceof ChainedTable chains) {
            rehashed.addAll(chains.nodes(object, objects.length));
          }
        }
      } catch (StackOverflowError e) {
        throw new DamagedDataException("the heap makes no sense: a key contains itself", e);
      }
    }
    for (Object object : objects) {
      Class<?> type = object.getClass();
      if (!rehashed.isEmpty()
          && TableIterators.isCursor(type)
          && ClassOrigin.isJdk(type)
          && rehashed.contains(TableIterators.walkedBy(object))) {
        throw refused("an iterator (" + type.getName() + ") was half way through a hash table");
      }
      if (object instanceof TableCall.Source frames) {
        frames
            .tableCalls()
            .filter(call -> call.isStale(rehashed, changedHashes))
            .findAny()
            .ifPresent(
                call -> {
                  throw refused("a thread was saved inside " + call.method());
                });
      }
      if ((object instanceof Map || object instanceof Set)
          && isForeignTable(object)
          && hasLostKey(object, objects.length, changedHashes)) {
        throw refused("a " + type.getName() + " can't be rehashed");
      }
    }
  }

  /**
   * Hands a {@code WeakHashMap} the entries whose keys the collector had cleared, but of which the
   * map had not been told when it was saved.
   */
  public static void expungeClearedKeys(Object[] objects) {
    long queueOffset = FieldOffsets.offset(Reference.class, "queue");
    for (Object object : objects) {
      if (object instanceof WeakHashMap && HashTable.of(object) instanceof ChainedTable kind) {
        Object queue = UNSAFE.getReference(object, FieldOffsets.offset(WeakHashMap.class, "queue"));
        Objects.requireNonNull(queue);
        UNSAFE.putReference(queue, FieldOffsets.offset(ReferenceQueue.class, "head"), null);
        for (Object node : kind.nodes(object, objects.length)) {
          Reference<?> entry = (Reference<?>) node;
          if (entry.refersTo(null)) {
            UNSAFE.putReference(entry, queueOffset, queue);
            entry.enqueue();
          }
        }
      }
    }
  }

  /** Whether a collection is not the JDK's, and keeps its own array. */
  private static boolean isForeignTable(Object collection) {
    FieldLayout layout = FieldLayout.of(collection.getClass());
    for (int i = 0; i < layout.size(); i++) {
      if (layout.type(i).isArray() && !ClassOrigin.isJdk(layout.field(i).getDeclaringClass())) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasLostKey(Object collection, int limit, ChangedHashes changedHashes) {
    try {
      Set<?> keys = collection instanceof Map<?, ?> map ? map.keySet() : (Set<?>) collection;
      int seen = 0;
      for (Object key : keys) {
        if (++seen > limit) {
          break;
        }
        if (changedHashes.mayAffect(key) && !keys.contains(key) && changedHashes.isHeldBy(key)) {
          return true;
        }
      }
      return false;
    } catch (UnsupportedOperationException cannotBeListed) {
      return false;
    } catch (RuntimeException halfUpdated) {
      // A thread was saved in the middle of changing the table.
      return changedHashes.isHeldBy(collection);
    }
  }

  private static RestartRefusedException refused(String what) {
    return new RestartRefusedException(
        what
            + ", and its keys' hashes come from JDK classes or constants that have other hashes in"
            + " this JVM; key it by their names, or use a LinkedHashMap");
  }
}
