package io.dogear.image.jdk.table;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.jdk.type.FieldLayout;
import java.util.Iterator;
import java.util.Spliterator;
import org.jspecify.annotations.Nullable;

/** The JDK's iterators and spliterators that walk a table in the order of its hashes. */
public final class TableIterators {
  private static final String CONCURRENT = "java.util.concurrent.ConcurrentHashMap$";

  private TableIterators() {}

  /**
   * Whether objects of this JDK class may be cursors: iterators, spliterators or other objects that
   * go through a table in the order of its hashes.
   */
  public static boolean isCursor(Class<?> type) {
    String name = type.getName();
    return name.startsWith(CONCURRENT)
        ? name.endsWith("Traverser") || name.endsWith("terator") || name.endsWith("Task")
        : (Iterator.class.isAssignableFrom(type) || Spliterator.class.isAssignableFrom(type))
            && !name.startsWith("java.util.LinkedHashMap$");
  }

  /** Postpones the checkpoint if the table that a cursor walks may have to be rehashed. */
  public static void checkSavable(Object cursor) {
    Object table = walkedBy(cursor);
    if (table != null) {
      checkKeysOf(table, "an iterator over");
    }
  }

  /** Does nothing unless the object is a table, or the slots of one. */
  static void checkKeysOf(Object table, String user) {
    HashTable kind = HashTable.ofTableOrSlots(table);
    if (kind != null
        && kind.keys(table, Integer.MAX_VALUE).stream().anyMatch(TableIterators::isJdkConstant)) {
      throw postponed(user);
    }
  }

  static boolean isJdkConstant(Object key) {
    Class<?> type = key instanceof Class<?> c ? c : key instanceof Enum ? key.getClass() : null;
    return type != null && ClassOrigin.isJdk(type);
  }

  static RetryAtNextCallException postponed(String user) {
    return new RetryAtNextCallException(
        user
            + " a hash table keyed by the JDK's classes or enum constants, whose"
            + " order may differ in another JVM; use an EnumMap or a LinkedHashMap");
  }

  /** The table that a cursor has yet to finish, or that table's slots, if any. */
  static @Nullable Object walkedBy(Object cursor) {
    FieldLayout layout = FieldLayout.of(cursor.getClass());
    Object table = null;
    for (int i = 0; i < layout.size(); i++) {
      if (layout.width(i) == FieldLayout.REFERENCE) {
        Object value = UNSAFE.getReference(cursor, layout.offset(i));
        if (value == null
            && cursor instanceof Iterator
            && layout.field(i).getName().equals("next")) {
          return null;
        }
        if (value != null && HashTable.ofTableOrSlots(value) != null) {
          table = value;
        }
      }
    }
    return table;
  }
}
