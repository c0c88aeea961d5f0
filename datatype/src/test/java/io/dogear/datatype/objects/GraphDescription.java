package io.dogear.datatype.objects;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.*;
import java.util.stream.IntStream;

/**
 * Lists the values, classes and order of a graph, and which of its objects are shared. It also lets
 * each hash table grow, to show the order that the table will have later.
 */
final class GraphDescription {
  private final IdentityHashMap<Object, Integer> seen = new IdentityHashMap<>();
  private final List<Object> items = new ArrayList<>();

  private GraphDescription() {}

  static List<Object> of(Object graph) {
    GraphDescription description = new GraphDescription();
    description.add(graph);
    return description.items;
  }

  private void add(Object object) {
    if (object == null
        || object instanceof Character
        || object instanceof Boolean
        || (object instanceof Number && object.getClass().getPackageName().equals("java.lang"))) {
      items.add(object);
      return;
    }
    Integer number = seen.putIfAbsent(object, seen.size());
    items.add(number == null ? object.getClass() : "object " + number);
    if (number == null) {
      partsOf(object).forEach(this::add);
    }
  }

  @SuppressWarnings("unchecked") // The tables take any keys.
  private List<Object> partsOf(Object object) {
    List<Object> parts = new ArrayList<>();
    switch (object) {
      case Proxy proxy -> parts.add(Proxy.getInvocationHandler(proxy));
      case Enum<?> constant -> items.add(constant);
      case Collection<?> elements -> {
        parts.addAll(elements);
        if (elements.getClass() == HashSet.class) {
          addGrowth((Set<Object>) elements);
        }
      }
      case Map<?, ?> map -> {
        if (!map.isEmpty()) {
          // This moves the first key of a map that is in the order of access.
          var _ = map.get(map.keySet().iterator().next());
        }
        map.forEach((key, value) -> Collections.addAll(parts, key, value));
        if (map.getClass() == HashMap.class) {
          for (int key = 0; key < 20; key++) {
            ((Map<Object, Object>) map).put(17 * key, null);
          }
          items.addAll(map.keySet());
        }
      }
      case Object array when array.getClass().isArray() ->
          IntStream.range(0, Array.getLength(array)).forEach(i -> parts.add(Array.get(array, i)));
      case Object value when value.getClass().getModule().isNamed() -> items.add(value);
      default -> {}
    }
    if (!(object instanceof Proxy || object instanceof Enum)) {
      addFields(object, parts);
    }
    return parts;
  }

  private void addGrowth(Set<Object> set) {
    IntStream.range(0, 20).forEach(key -> set.add(17 * key));
    items.addAll(set);
  }

  /** Those of the program's classes, transient ones too. */
  private static void addFields(Object object, List<Object> parts) {
    for (Class<?> type = object.getClass();
        !type.getModule().isNamed();
        type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          field.setAccessible(true);
          try {
            parts.add(field.get(object));
          } catch (IllegalAccessException e) {
            throw new LinkageError(field.toString(), e);
          }
        }
      }
    }
  }
}
