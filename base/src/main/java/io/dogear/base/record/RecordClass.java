package io.dogear.base.record;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The lines of {@link RecordKinds} that name one class. The class is loaded at its first use. */
final class RecordClass {
  static final ClassLoader LOADER = RecordClass.class.getClassLoader();

  private final String className;

  /** Each kind's third column, which is empty if the constructor makes the blank. */
  private final Map<String, String> sources = new HashMap<>();

  /** Not an identity map: hashing a constant would keep a restart from giving it its old hash. */
  private final Map<String, Object> constants = new HashMap<>();

  private final Map<String, Method> methods = new HashMap<>();
  private @Nullable String ordinaryKind;
  private boolean constantsRead;

  RecordClass(String className) {
    this.className = className;
  }

  void add(String kind, String source) {
    sources.put(kind, source);
    if (!isField(source)) {
      ordinaryKind = kind;
    }
  }

  @SuppressWarnings("ReferenceEquality")
  synchronized String kindOf(Object object) {
    if (!constantsRead) {
      for (var source : sources.entrySet()) {
        if (isField(source.getValue())) {
          constants.put(source.getKey(), Objects.requireNonNull(blank(source.getKey())));
        }
      }
      constantsRead = true;
    }
    for (var constant : constants.entrySet()) {
      if (constant.getValue() == object) {
        return constant.getKey();
      }
    }
    return Objects.requireNonNull(ordinaryKind, className);
  }

  /** Null for an abstract class, as a checkpoint then names the program's subclass. */
  @Nullable Object blank(String kind) {
    String source = Objects.requireNonNull(sources.get(kind));
    try {
      if (source.isEmpty()) {
        Class<?> type = load(className);
        return Modifier.isAbstract(type.getModifiers())
            ? null
            : open(type.getDeclaredConstructor()).newInstance();
      }
      Class<?> owner = load(source.substring(0, source.indexOf('#')));
      String member = source.substring(source.indexOf('#') + 1).replace("()", "");
      return isField(source)
          ? open(owner.getDeclaredField(member)).get(null)
          : open(owner.getDeclaredMethod(member)).invoke(null);
    } catch (ReflectiveOperationException e) {
      throw unwrap(e);
    }
  }

  /** Stands in for an object of the users' API, whose class cannot implement {@link Stateful}. */
  Stateful recordOf(Object object) {
    return new Stateful() {
      @Override
      public String recordKind() {
        return kindOf(object);
      }

      @Override
      public void saveRecord(RecordWriter out) {
        call(object, "saveRecord", RecordWriter.class, out);
      }

      @Override
      public void loadRecord(RecordReader in) {
        call(object, "loadRecord", RecordReader.class, in);
      }
    };
  }

  private void call(Object object, String name, Class<?> parameter, Object argument) {
    try {
      method(name, parameter).invoke(object, argument);
    } catch (ReflectiveOperationException e) {
      throw unwrap(e);
    }
  }

  private synchronized Method method(String name, Class<?> parameter)
      throws ReflectiveOperationException {
    Method method = methods.get(name);
    if (method == null) {
      method = open(declaredOrInherited(load(className), name, parameter));
      methods.put(name, method);
    }
    return method;
  }

  private static Method declaredOrInherited(Class<?> owner, String name, Class<?> parameter)
      throws NoSuchMethodException {
    try {
      return owner.getDeclaredMethod(name, parameter);
    } catch (NoSuchMethodException e) {
      if (owner.getSuperclass() == null) {
        throw e;
      }
      return declaredOrInherited(owner.getSuperclass(), name, parameter);
    }
  }

  private static boolean isField(String source) {
    return !source.isEmpty() && !source.endsWith("()");
  }

  private static Class<?> load(String name) throws ClassNotFoundException {
    return Class.forName(name, false, LOADER);
  }

  private static <T extends AccessibleObject> T open(T member) {
    member.setAccessible(true);
    return member;
  }

  private RuntimeException unwrap(ReflectiveOperationException failure) {
    Throwable thrown = failure instanceof InvocationTargetException ? failure.getCause() : null;
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException unchecked
        ? unchecked
        : new IllegalStateException(className + " does not fit " + RecordKinds.TABLE, failure);
  }
}
