package io.dogear.image.jdk.adapter;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.jdk.Jvmti;
import io.dogear.image.jdk.adapter.StaticPlace.Step;
import io.dogear.image.jdk.hotspot.RawFields;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.jdk.type.FieldLayout;
import io.dogear.image.jdk.type.JdkConstants;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the objects that the JDK's static fields hold, for one checkpoint. The JDK may compare such
 * an object by identity, so a plain copy of it would not do.
 *
 * <p>The search reads the statics of every initialised class of the JDK. It is made only once a
 * heap has an object from outside the common packages, whose constants {@link JdkConstants} finds.
 * It reads fields and calls no collection, since a stopped thread may hold the collection's lock.
 */
final class StaticReferences {
  private static final Set<String> COMMON_PACKAGES =
      Set.of(
          """
          java.io java.lang java.lang.constant java.lang.invoke java.lang.ref java.lang.reflect \
          java.math java.net java.nio java.nio.channels java.nio.charset java.nio.file \
          java.nio.file.attribute java.security java.sql java.text java.time java.time.chrono \
          java.time.format java.time.temporal java.time.zone java.util java.util.concurrent \
          java.util.concurrent.atomic java.util.concurrent.locks java.util.function \
          java.util.logging java.util.random java.util.regex java.util.stream java.util.zip \
          java.awt.geom javax.management javax.management.openmbean jdk.internal.foreign \
          jdk.internal.foreign.layout jdk.internal.icu.impl jdk.internal.icu.text \
          jdk.internal.icu.util jdk.internal.math jdk.internal.misc jdk.internal.random \
          jdk.internal.ref jdk.internal.util jdk.internal.util.random jdk.nio.zipfs sun.misc \
          sun.nio.ch sun.nio.cs sun.nio.fs sun.reflect.annotation sun.reflect.generics.factory \
          sun.reflect.generics.reflectiveObjects sun.reflect.generics.repository \
          sun.reflect.generics.scope sun.reflect.generics.tree sun.security.provider sun.text \
          sun.util.calendar sun.util.locale"""
              .split(" "));

  /**
   * Calendars compare eras by identity, though eras have {@code equals}. Their tables are fixed.
   */
  private static final String ERA = "sun.util.calendar.Era";

  /** Classes in those packages whose objects the JDK keeps in a table. */
  private static final Set<String> UNCOMMON_CLASSES =
      Set.of(ERA, "sun.util.calendar.JulianCalendar", "sun.util.calendar.LocalGregorianCalendar");

  private static final ClassValue<Field[]> STATICS =
      new ClassValue<>() {
        @Override
        protected Field[] computeValue(Class<?> type) {
          return Arrays.stream(type.getDeclaredFields())
              .filter(field -> Modifier.isStatic(field.getModifiers()))
              .filter(field -> !field.getType().isPrimitive())
              .toArray(Field[]::new);
        }
      };

  private enum Kind {
    UNCOMMON_WITH_IDENTITY,
    UNCOMMON_VALUE,
    CONTAINER,
    OTHER
  }

  private static final ClassValue<Kind> KINDS =
      new ClassValue<>() {
        @Override
        protected Kind computeValue(Class<?> type) {
          if (isUncommon(type)) {
            return definesEquals(type) && !type.getName().equals(ERA)
                ? Kind.UNCOMMON_VALUE
                : Kind.UNCOMMON_WITH_IDENTITY;
          }
          return isContainer(type) ? Kind.CONTAINER : Kind.OTHER;
        }
      };

  private @Nullable IdentityHashMap<Object, List<StaticPlace>> places;

  /** Whether objects of this class may have places. */
  static boolean mayHavePlaces(Class<?> type) {
    return type == Object.class || isUncommon(type);
  }

  /** The places of an object. A constant of a related class needs none, and so has none. */
  List<StaticPlace> placesOf(Object object) {
    if (places == null) {
      // A bare Object counts as a sentinel only for the sake of an uncommon object that holds it.
      if (object.getClass() == Object.class) {
        return List.of();
      }
      places = new IdentityHashMap<>();
      search(places);
    }
    List<StaticPlace> found = places.get(object);
    return found == null || JdkConstants.of(object.getClass()).holder(object) != null
        ? List.of()
        : found;
  }

  private static void search(IdentityHashMap<Object, List<StaticPlace>> places) {
    for (Class<?> type : Jvmti.loadedClasses()) {
      if (ClassOrigin.isJdk(type)
          && !type.isHidden()
          && !type.isArray()
          && JdkInternals.isInitialised(type)) {
        for (Field field : STATICS.get(type)) {
          Object value = RawFields.staticReference(field);
          if (value != null) {
            new FieldSearch(field, value, places).run();
          }
        }
      }
    }
  }

  private static boolean isUncommon(Class<?> type) {
    return ClassOrigin.isJdk(type)
        && !type.isArray()
        && !type.isHidden()
        && !Enum.class.isAssignableFrom(type)
        && !Throwable.class.isAssignableFrom(type)
        && (!COMMON_PACKAGES.contains(type.getPackageName())
            || UNCOMMON_CLASSES.contains(type.getName()));
  }

  /** A cache of soft or weak references does not count, since it may lose an object at any time. */
  private static boolean isContainer(Class<?> type) {
    if (type.isArray()) {
      return !type.getComponentType().isPrimitive() && type != String[].class;
    }
    return type.getName().startsWith("java.util.")
        && !Reference.class.isAssignableFrom(type)
        && (Map.class.isAssignableFrom(type.getNestHost())
            || Collection.class.isAssignableFrom(type.getNestHost())
            || Map.class.isAssignableFrom(type)
            || Collection.class.isAssignableFrom(type));
  }

  private static boolean definesEquals(Class<?> type) {
    try {
      return type.getMethod("equals", Object.class).getDeclaringClass() != Object.class;
    } catch (NoSuchMethodException e) {
      throw new AssertionError(e);
    }
  }

  /** The search of one static field's value. */
  private record FieldSearch(
      Field field, Object root, IdentityHashMap<Object, List<StaticPlace>> places) {
    void run() {
      boolean isFinal = Modifier.isFinal(field.getModifiers());
      switch (KINDS.get(root.getClass())) {
        case CONTAINER -> searchContainer(isFinal);
        case UNCOMMON_WITH_IDENTITY -> add(root, Step.NONE, null, isFinal);
        case UNCOMMON_VALUE, OTHER -> {
          if (isFinal && mayHavePlaces(root.getClass())) {
            add(root, Step.NONE, null, true);
          }
        }
      }
      if (isFinal && KINDS.get(root.getClass()) != Kind.OTHER) {
        searchFinalFields();
      }
    }

    private void searchFinalFields() {
      FieldLayout layout = FieldLayout.of(root.getClass());
      for (int i = 0; i < layout.size(); i++) {
        Object part = layout.referent(root, i);
        if (part != null && hasIdentity(part) && Modifier.isFinal(layout.field(i).getModifiers())) {
          add(part, Step.FIELD, layout.field(i).getName(), true);
        }
      }
    }

    private void searchContainer(boolean isFinal) {
      Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
      Deque<Object> waiting = new ArrayDeque<>(List.of(root));
      Deque<Object> nested = new ArrayDeque<>();
      while (!waiting.isEmpty() || !nested.isEmpty()) {
        boolean isDirect = !waiting.isEmpty();
        Object container = isDirect ? waiting.remove() : nested.remove();
        @Nullable Object[] contents = contentsOf(container);
        for (int i = 0; i < contents.length; i++) {
          Object each = contents[i];
          if (each != null && hasIdentity(each)) {
            found(each, isDirect ? container : null, contents, i, isFinal);
          } else if (each != null && KINDS.get(each.getClass()) == Kind.CONTAINER) {
            if (seen.add(each)) {
              (isDirect && isPartOf(container, each) ? waiting : nested).add(each);
            }
          }
        }
      }
    }

    /** Whether a container is a table, node or delegate of another, and not one of its elements. */
    @SuppressWarnings("ReferenceEquality")
    private static boolean isPartOf(Object container, Object inner) {
      if (container instanceof Object[]) {
        return inner instanceof Map.Entry;
      }
      return !(container instanceof Map.Entry<?, ?> entry)
          || (entry.getKey() != inner && entry.getValue() != inner);
    }

    @SuppressWarnings("ReferenceEquality")
    private void found(
        Object object, @Nullable Object in, @Nullable Object[] contents, int i, boolean isFinal) {
      String rootClass = root.getClass().getName();
      boolean isImmutable = rootClass.startsWith("java.util.ImmutableCollections$");
      boolean isFixed = isImmutable || rootClass.startsWith("java.util.Collections$Unmodifiable");
      Object key = null;
      if (root instanceof Map && in instanceof Map.Entry<?, ?> entry) {
        key = entry.getValue() == object ? entry.getKey() : null;
      } else if (root instanceof Map && isImmutable && in != null && i % 2 == 1) {
        key = contents[i - 1];
      }
      if (!isFinal) {
        add(object, Step.NONE, null, false);
      } else if (!isFixed
          && root instanceof Map
          && in instanceof Map.Entry<?, ?> entry
          && entry.getKey() == object
          && entry.getValue() != null) {
        add(object, Step.AS_KEY, entry.getValue(), false);
      } else if (key != null && (!isFixed || key instanceof String)) {
        add(object, Step.KEY, key, isFixed);
      } else if (in == root && root instanceof Object[]) {
        add(object, Step.INDEX, i, object.getClass().getName().equals(ERA));
      } else if (isImmutable && in != null && root instanceof List<?> list) {
        add(object, Step.INDEX, list.indexOf(object), true);
      } else {
        add(object, Step.UNKNOWN, null, false);
      }
    }

    private static @Nullable Object[] contentsOf(Object container) {
      if (container instanceof Object[] elements) {
        return elements;
      }
      FieldLayout layout = FieldLayout.of(container.getClass());
      @Nullable Object[] contents = new Object[layout.size()];
      for (int i = 0; i < contents.length; i++) {
        contents[i] = layout.referent(container, i);
      }
      return contents;
    }

    private static boolean hasIdentity(Object object) {
      return KINDS.get(object.getClass()) == Kind.UNCOMMON_WITH_IDENTITY;
    }

    private void add(Object object, Step step, @Nullable Object key, boolean isFixed) {
      places
          .computeIfAbsent(object, _ -> new ArrayList<>(1))
          .add(new StaticPlace(field, step, key, isFixed));
    }
  }
}
