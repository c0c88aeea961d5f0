package io.dogear.image.jdk.type;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.image.jdk.hotspot.RawFields;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.TemporalQueries;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Formatter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.Spliterators;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The objects of one class that the JDK holds in {@code static final} fields: its singletons,
 * sentinels and enum constants. They are saved as the name of that field.
 *
 * <p>A JVM does not list its classes. So when a JDK class is met, the fields of its relatives are
 * read: its supertypes and the classes around them. That finds a sentinel before the first
 * reference to it is followed.
 */
public final class JdkConstants {
  /** Classes whose constants can be reached without meeting a relative of theirs. */
  private static final List<Class<?>> DISTANT_HOLDERS =
      List.of(
          HashSet.class,
          TreeSet.class,
          Collections.class,
          Collectors.class,
          Spliterators.class,
          Formatter.class,
          Pattern.class,
          TemporalQueries.class,
          DateTimeFormatter.class,
          DateTimeFormatterBuilder.class);

  private static final Map<Class<?>, JdkConstants> BY_CLASS = new HashMap<>();
  private static final Set<Class<?>> SCANNED = new HashSet<>();

  /** Relatives that were not initialised when last looked at. */
  private @Nullable List<Class<?>> waiting;

  private volatile IdentityHashMap<Object, Field> holders = new IdentityHashMap<>(0);

  private JdkConstants() {}

  /** The constants that are objects of this JDK class, as a view that grows. */
  public static synchronized JdkConstants of(Class<?> type) {
    JdkConstants constants = entry(type);
    List<Class<?>> relatives = constants.waiting;
    if (relatives == null) {
      relatives = new ArrayList<>(type.isArray() ? List.of() : DISTANT_HOLDERS);
      addRelatives(type, relatives);
      constants.waiting = relatives;
    }
    for (int i = relatives.size() - 1; i >= 0; i--) {
      if (!UNSAFE.shouldBeInitialized(relatives.get(i))) {
        scan(relatives.remove(i));
      }
    }
    return constants;
  }

  /** The field that holds this object, or null if it is no constant. */
  public @Nullable Field holder(Object object) {
    IdentityHashMap<Object, Field> known = holders;
    return known.isEmpty() ? null : known.get(object);
  }

  /** Finds the constants again, after some may have lost their identity hashes. */
  public static synchronized void rehash() {
    for (JdkConstants constants : BY_CLASS.values()) {
      constants.holders = new IdentityHashMap<>(constants.holders);
    }
  }

  /** Whether a field can hold a constant. */
  public static boolean isHolder(Field field) {
    int modifiers = field.getModifiers();
    return Modifier.isStatic(modifiers)
        && Modifier.isFinal(modifiers)
        && !field.getType().isPrimitive()
        && ClassOrigin.isJdk(field.getDeclaringClass())
        // This one depends on the environment, so it may be another locale in the next JVM.
        && !(field.getDeclaringClass() == Locale.class && field.getName().equals("initDefault"));
  }

  private static JdkConstants entry(Class<?> type) {
    JdkConstants constants = BY_CLASS.get(type);
    if (constants == null) {
      constants = new JdkConstants();
      BY_CLASS.put(type, constants);
    }
    return constants;
  }

  private static void addRelatives(@Nullable Class<?> type, List<Class<?>> relatives) {
    if (type == null || type.isArray() || (relatives.contains(type) && type.isInterface())) {
      return;
    }
    relatives.add(type);
    relatives.add(type.getNestHost());
    addRelatives(type.getEnclosingClass(), relatives);
    for (Class<?> implemented : type.getInterfaces()) {
      addRelatives(implemented, relatives);
    }
    Class<?> parent = type.getSuperclass();
    if (parent != null && !relatives.contains(parent)) {
      addRelatives(parent, relatives);
    }
  }

  private static void scan(Class<?> holder) {
    if (!SCANNED.add(holder)) {
      return;
    }
    for (Field field : holder.getDeclaredFields()) {
      Object value = isHolder(field) ? RawFields.staticReference(field) : null;
      if (value != null && !(value instanceof String)) {
        entry(value.getClass()).add(value, field);
      }
    }
  }

  private void add(Object value, Field field) {
    Field known = holders.get(value);
    // A public field is the likelier to be there after an update of the JDK.
    if (known == null
        || field.isEnumConstant()
        || (!Modifier.isPublic(known.getModifiers()) && Modifier.isPublic(field.getModifiers()))) {
      IdentityHashMap<Object, Field> grown = new IdentityHashMap<>(holders);
      grown.put(value, field);
      holders = grown;
    }
  }
}
