package io.dogear.recovery.check;

import java.util.AbstractMap;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An unmodifiable JSON object: an event of a job's journal, or a command's answer. A value is a
 * {@code String}, a {@code Boolean}, a {@code Number}, a {@code JsonMap}, a {@link JsonList} or
 * null. A whole number is an {@code Integer} if it fits one.
 *
 * <p>The typed accessors return 0, false or null if the key is missing or has another type.
 */
public final class JsonMap extends AbstractMap<String, @Nullable Object> {
  private final Map<String, @Nullable Object> values = new LinkedHashMap<>();

  JsonMap(Map<?, ?> parsed) {
    parsed.forEach((key, value) -> values.put(key.toString(), convert(value)));
  }

  /** Replaces the parser's own types, which are no part of the API. */
  static @Nullable Object convert(@Nullable Object parsed) {
    return switch (parsed) {
      case Map<?, ?> map -> new JsonMap(map);
      case List<?> list -> new JsonList(list);
      case null, default -> parsed;
    };
  }

  /** Returns whether the object has this key, even with the value null. */
  public boolean has(String key) {
    return values.containsKey(key);
  }

  /** Returns a number as an {@code int}, or 0. */
  public int getInt(String key) {
    return (int) getLong(key);
  }

  /** Returns a number as a {@code long}, or 0. */
  public long getLong(String key) {
    return values.get(key) instanceof Number number ? number.longValue() : 0;
  }

  /** Returns a number as a {@code double}, or 0. */
  public double getDouble(String key) {
    return values.get(key) instanceof Number number ? number.doubleValue() : 0;
  }

  /** Returns a boolean, or false. */
  public boolean getBoolean(String key) {
    return values.get(key) instanceof Boolean truth && truth;
  }

  /** Returns a string, or null. */
  public @Nullable String getString(String key) {
    return values.get(key) instanceof String text ? text : null;
  }

  /** Returns a string, or {@code fallback}. */
  public String getString(String key, String fallback) {
    return values.get(key) instanceof String text ? text : fallback;
  }

  /** Returns a nested object, or null. */
  public @Nullable JsonMap getObject(String key) {
    return values.get(key) instanceof JsonMap map ? map : null;
  }

  /** Returns an array, or null. */
  public @Nullable JsonList getArray(String key) {
    return values.get(key) instanceof JsonList list ? list : null;
  }

  /** Returns the keys with their values. */
  @Override
  public Set<Entry<String, @Nullable Object>> entrySet() {
    return Collections.<String, @Nullable Object>unmodifiableMap(values).entrySet();
  }
}
