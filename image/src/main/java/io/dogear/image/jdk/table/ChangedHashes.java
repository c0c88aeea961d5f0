package io.dogear.image.jdk.table;

import io.dogear.image.jdk.type.FieldLayout;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The objects that could not have their old identity hash back, because they were in this JVM
 * already and had another.
 *
 * <p>A key that lies in the wrong slot for its hash is moved only if the key holds such an object.
 * Otherwise the program changed the key after inserting it, and the key must stay where it was.
 */
public final class ChangedHashes {
  /** How many references a hash code may follow: enough for a record in a set in a record. */
  private static final int REACH = 8;

  private final Set<Object> objects = Collections.newSetFromMap(new IdentityHashMap<>(0));
  private boolean any;

  /** Notes an object whose identity hash is not the old one. */
  public void add(Object object) {
    any = true;
    if (!HashTable.hasFixedHash(object)) {
      objects.add(object);
    }
  }

  /** Whether every object has its old identity hash. */
  public boolean isEmpty() {
    return !any;
  }

  /** Whether this key's hash code is worth computing again. */
  boolean mayAffect(@Nullable Object key) {
    return key != null && !objects.isEmpty() && !HashTable.hasFixedHash(key);
  }

  /** Whether one of the objects is, or is the class of, this key or something near it. */
  boolean isHeldBy(Object key) {
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<Object> level = List.of(key);
    for (int depth = 0; depth <= REACH && !level.isEmpty(); depth++) {
      List<Object> next = new ArrayList<>();
      for (Object object : level) {
        if (objects.contains(object) || objects.contains(object.getClass())) {
          return true;
        }
        if (seen.add(object) && !(object instanceof Class)) {
          addReferents(object, next);
        }
      }
      level = next;
    }
    return false;
  }

  private static void addReferents(Object object, List<Object> referents) {
    if (object instanceof Object[] elements) {
      for (Object element : elements) {
        if (element != null) {
          referents.add(element);
        }
      }
      return;
    }
    FieldLayout layout = FieldLayout.of(object.getClass());
    for (int i = 0; i < layout.size(); i++) {
      Object referent = layout.referent(object, i);
      if (referent != null) {
        referents.add(referent);
      }
    }
  }
}
