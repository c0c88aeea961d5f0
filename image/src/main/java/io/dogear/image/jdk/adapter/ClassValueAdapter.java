package io.dogear.image.jdk.adapter;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.jdk.Jvmti;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.type.ClassOrigin;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Saves a {@code ClassValue} of the program's with the values that it has computed, which the JDK
 * keeps in the classes. So no value is computed twice.
 */
final class ClassValueAdapter extends Adapter {
  private static final List<Class<?>> PRIMITIVES =
      List.of(
          boolean.class,
          byte.class,
          char.class,
          short.class,
          int.class,
          long.class,
          float.class,
          double.class,
          void.class);

  /** The values of all classes, by the {@code identity} of their {@code ClassValue}. */
  private @Nullable IdentityHashMap<Object, List<Computed>> computed;

  private record Computed(Class<?> type, Object entry) {}

  ClassValueAdapter() {
    super("class-value/1");
  }

  @Override
  public boolean handles(Class<?> type) {
    return ClassValue.class.isAssignableFrom(type) && !ClassOrigin.isJdk(type);
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    Object classValue = JdkInternals.allocate(type);
    ClassValue<Object> donor =
        new ClassValue<>() {
          @Override
          protected Object computeValue(Class<?> unused) {
            throw new AssertionError("only this object's fields are used");
          }
        };
    for (String field : List.of("identity", "hashCodeForCache")) {
      JdkInternals.set(classValue, field, JdkInternals.get(donor, field));
    }
    JdkInternals.call(JdkInternals.method(ClassValue.class, "bumpVersion", 0), classValue);
    return classValue;
  }

  @Override
  public boolean copies(Field field) {
    return field.getDeclaringClass() != ClassValue.class;
  }

  @Override
  public void saveContents(Object classValue, RecordWriter out) {
    if (computed == null) {
      computed = survey();
    }
    for (Computed each :
        computed.getOrDefault(JdkInternals.get(classValue, "identity"), List.of())) {
      out.writeReference(each.type(), "a class that it has a value for");
      String role = "get(" + ClassOrigin.shortName(each.type()) + ".class)";
      out.writeReference(JdkInternals.get(each.entry(), "value"), role);
    }
    out.writeReference(null, "");
  }

  @Override
  public void loadContents(Object classValue, RecordReader in) {
    MethodHandle put = JdkInternals.method(ClassValue.class, "put", 2);
    for (Class<?> type; (type = in.readNullable(Class.class)) != null; ) {
      JdkInternals.call(put, classValue, type, in.readReference());
    }
  }

  private static IdentityHashMap<Object, List<Computed>> survey() {
    long values = UNSAFE.objectFieldOffset(Class.class, "classValueMap");
    Class<?> entryClass = JdkInternals.type("java.lang.ClassValue$Entry");
    IdentityHashMap<Object, List<Computed>> all = new IdentityHashMap<>();
    Stream.concat(PRIMITIVES.stream(), Arrays.stream(Jvmti.loadedClasses()))
        .forEach(
            type -> {
              if (UNSAFE.getReference(type, values) instanceof Map<?, ?> map && isNameable(type)) {
                // No thread stops while it holds this lock, since the lock covers no callback.
                synchronized (map) {
                  map.forEach(
                      (identity, entry) -> {
                        if (entryClass.isInstance(entry)) {
                          all.computeIfAbsent(identity, _ -> new ArrayList<>())
                              .add(new Computed(type, entry));
                        }
                      });
                }
              }
            });
    return all;
  }

  /** Dogear's classes, and those that the JDK generates for method handles, are not stored. */
  private static boolean isNameable(Class<?> type) {
    return !ClassOrigin.isInternal(type)
        && !(ClassOrigin.isJdk(type) && type.isHidden() && !ClassOrigin.isLambda(type));
  }
}
