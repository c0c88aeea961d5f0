package io.dogear.datatype.objects;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The classes whose objects this JVM has encoded or decoded. A message does not describe its
 * classes' fields, so those fields must not change while such a message may be in flight.
 */
public final class SentClasses {
  private static final Set<String> NAMES = ConcurrentHashMap.newKeySet();

  private SentClasses() {}

  static void add(Class<?> type) {
    for (Class<?> level = type; level != null; level = level.getSuperclass()) {
      NAMES.add(level.getName());
    }
  }

  /** Their binary names, with those of their superclasses. */
  public static Set<String> names() {
    return Set.copyOf(NAMES);
  }
}
