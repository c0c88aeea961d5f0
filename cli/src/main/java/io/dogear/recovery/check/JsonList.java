package io.dogear.recovery.check;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An unmodifiable JSON array, whose elements are like the values of a {@link JsonMap}. The typed
 * accessors count from 0, and return 0 or null for an element of another type.
 */
public final class JsonList extends AbstractList<@Nullable Object> {
  private final List<@Nullable Object> elements = new ArrayList<>();

  JsonList(List<?> parsed) {
    parsed.forEach(element -> elements.add(JsonMap.convert(element)));
  }

  /** Returns a number as an {@code int}, or 0. */
  public int getInt(int index) {
    return (int) getLong(index);
  }

  /** Returns a number as a {@code long}, or 0. */
  public long getLong(int index) {
    return get(index) instanceof Number number ? number.longValue() : 0;
  }

  /** Returns a string, or null. */
  public @Nullable String getString(int index) {
    return get(index) instanceof String text ? text : null;
  }

  /** Returns an object, or null. */
  public @Nullable JsonMap getObject(int index) {
    return get(index) instanceof JsonMap map ? map : null;
  }

  /** Returns an element of any type. */
  @Override
  public @Nullable Object get(int index) {
    return elements.get(index);
  }

  /** Returns the number of elements. */
  @Override
  public int size() {
    return elements.size();
  }
}
