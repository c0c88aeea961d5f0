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
  private TableIterators() {}

  /** Whether objects of this JDK class may be cursors: iterators or spliterators in hash order. */
  public static boolean isCursor(Class<?> type) {
    return (Iterator.class.isAssignableFrom(type) || Spliterator.class.isAssignableFrom(type))
        && !type.getName().startsWith("java.util.LinkedHashMap$");
  }

  /** Postpones the checkpoint if the table that a cursor walks may have to be rehashed. */
  public static void checkSavable(Object cursor) {
    Object table = walkedBy(cursor);
    HashTable kind = table == null ? null : HashTable.of(table);
    if (table == null || kind == null) {
      return;
    }
    for (Object key : kind.keys(table, Integer.MAX_VALUE)) {
      Class<?> type = key instanceof Class<?> c ? c : key instanceof Enum ? key.getClass() : null;
      if (type != null && ClassOrigin.isJdk(type)) {
        throw new RetryAtNextCallException(
            "an iterator over a hash table keyed by the JDK's classes or enum constants, whose"
                + " order may differ in another JVM; use an EnumMap or a LinkedHashMap");
      }
    }
  }

  /** The table that a cursor has yet to finish, if any. */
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
        if (value != null && HashTable.of(value) != null) {
          table = value;
        }
      }
    }
    return table;
  }
}
