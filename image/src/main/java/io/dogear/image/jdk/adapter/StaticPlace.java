package io.dogear.image.jdk.adapter;

import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/**
 * Where one of the JDK's static fields keeps an object: in the field itself, or one step further.
 *
 * @param key the index, the map's key or the field's name that the step takes
 * @param isFixed whether the place is filled when the class is initialised, and never changes
 */
record StaticPlace(Field field, Step step, @Nullable Object key, boolean isFixed) {
  /** The names of these are stored. */
  enum Step {
    /** The field holds the object. A field that is not final may also hold it in a collection. */
    NONE,
    INDEX,
    KEY,
    FIELD,
    /** The object is itself a key in a map, and {@code key} is the value that it maps to. */
    AS_KEY,
    /** The object is somewhere else in a collection, where a restore could not put it back. */
    UNKNOWN
  }

  String fieldName() {
    return field.getDeclaringClass().getName() + "." + field.getName();
  }
}
