package io.dogear.base.jdk;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's private fields and methods, by name. A name that this JDK lacks is a {@link
 * LinkageError}. Where a target is a {@code Class}, the member is one of its statics.
 */
public final class JdkInternals {
  static {
    JdkAccess.ensure();
  }

  /** For the {@code jdk} packages only. All other code uses {@link Memory}. */
  public static final Unsafe UNSAFE = Unsafe.getUnsafe();

  /** By name, since a class that is used as a key gets an identity hash. */
  private static final Map<String, Field[]> FIELDS = new ConcurrentHashMap<>();

  private JdkInternals() {}

  /** Loads one of the JDK's classes without initialising it. */
  public static Class<?> type(String name) {
    try {
      return Class.forName(name, false, ClassLoader.getPlatformClassLoader());
    } catch (ClassNotFoundException e) {
      throw new LinkageError("this JDK has no class " + name, e);
    }
  }

  /** One of the JDK's classes, or null if this JVM lacks it or has not initialised it. */
  public static @Nullable Class<?> initialisedType(String name) {
    try {
      Class<?> type = Class.forName(name, false, ClassLoader.getPlatformClassLoader());
      return isInitialised(type) ? type : null;
    } catch (ClassNotFoundException _) {
      return null;
    }
  }

  public static boolean isInitialised(Class<?> type) {
    return !UNSAFE.shouldBeInitialized(type);
  }

  /** The class file of one of the JDK's classes, as the JDK ships it. */
  public static byte[] classFileOf(Class<?> type) {
    String name = type.getName().replace('.', '/') + ".class";
    try (InputStream in = type.getModule().getResourceAsStream(name)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Makes an object without running a constructor. */
  public static Object allocate(Class<?> type) {
    try {
      return UNSAFE.allocateInstance(type);
    } catch (InstantiationException e) {
      throw new LinkageError("can't allocate " + type.getName(), e);
    }
  }

  /** Calls the one constructor of a class. */
  public static Object construct(Class<?> type, @Nullable Object... arguments) {
    try {
      return JdkAccess.Trusted.LOOKUP
          .unreflectConstructor(type.getDeclaredConstructors()[0])
          .invokeWithArguments(arguments);
    } catch (Throwable e) {
      throw rethrow(e);
    }
  }

  /** Makes an object of the donor's class or a subclass, which takes over the donor's fields. */
  public static Object transplant(Object donor, Class<?> type) {
    if (type == donor.getClass()) {
      return donor;
    }
    Object object = allocate(type);
    for (Class<?> c = donor.getClass(); c != null; c = c.getSuperclass()) {
      for (Field field : c.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          set(object, field.getName(), get(donor, field.getName()));
        }
      }
    }
    return object;
  }

  /** Reads a field, boxed. A method handle would cost each checkpoint's pause its linking. */
  public static @Nullable Object get(Object target, String name) {
    Field field = field(target, name);
    boolean isStatic = Modifier.isStatic(field.getModifiers());
    if (isStatic != target instanceof Class) {
      throw new IncompatibleClassChangeError(field.toString());
    }
    if (isStatic) {
      UNSAFE.ensureClassInitialized(field.getDeclaringClass());
    }
    Object base = isStatic ? UNSAFE.staticFieldBase(field) : target;
    long offset = isStatic ? UNSAFE.staticFieldOffset(field) : UNSAFE.objectFieldOffset(field);
    return switch (field.getType().isPrimitive() ? field.getType().getName() : "") {
      case "boolean" -> UNSAFE.getBooleanVolatile(base, offset);
      case "byte" -> UNSAFE.getByteVolatile(base, offset);
      case "char" -> UNSAFE.getCharVolatile(base, offset);
      case "short" -> UNSAFE.getShortVolatile(base, offset);
      case "int" -> UNSAFE.getIntVolatile(base, offset);
      case "long" -> UNSAFE.getLongVolatile(base, offset);
      case "float" -> UNSAFE.getFloatVolatile(base, offset);
      case "double" -> UNSAFE.getDoubleVolatile(base, offset);
      default -> UNSAFE.getReferenceVolatile(base, offset);
    };
  }

  /** Reads a field that is never null. */
  public static <T> T get(Object target, String name, Class<T> type) {
    return type.cast(Objects.requireNonNull(get(target, name)));
  }

  @SuppressWarnings("unchecked") // The caller puts only what the field's own type allows.
  public static Map<Object, Object> map(Object target, String name) {
    return get(target, name, Map.class);
  }

  /** Writes a field, even a final one of an object. */
  public static void set(Object target, String name, @Nullable Object value) {
    try {
      MethodHandle setter = JdkAccess.Trusted.LOOKUP.unreflectSetter(field(target, name));
      if (target instanceof Class) {
        setter.invoke(value);
      } else {
        setter.invoke(target, value);
      }
    } catch (Throwable e) {
      throw rethrow(e);
    }
  }

  /** The method of this name and number of parameters that a class declares. */
  public static MethodHandle method(Class<?> type, String name, int parameters) {
    for (Method method : type.getDeclaredMethods()) {
      if (method.getName().equals(name) && method.getParameterCount() == parameters) {
        try {
          return JdkAccess.Trusted.LOOKUP.unreflect(method);
        } catch (IllegalAccessException e) {
          throw new LinkageError("can't reach " + method, e);
        }
      }
    }
    throw new NoSuchMethodError(type.getName() + "." + name);
  }

  /** Calls a method, with the receiver first. Its exceptions pass through, checked ones too. */
  public static @Nullable Object call(MethodHandle method, @Nullable Object... arguments) {
    try {
      return method.invokeWithArguments(arguments);
    } catch (Throwable e) {
      throw rethrow(e);
    }
  }

  /** Throws any exception as it is. */
  public static AssertionError rethrow(Throwable failure) {
    UNSAFE.throwException(failure);
    return new AssertionError(failure);
  }

  /** The JDK's own lookup, which may reach any member. */
  public static MethodHandles.Lookup trustedLookup() {
    return JdkAccess.Trusted.LOOKUP;
  }

  public static boolean isLambda(Class<?> type) {
    return type.isHidden() && type.isSynthetic() && type.getName().contains("$$Lambda");
  }

  /** Whether a class is part of the JDK. */
  public static boolean isJdks(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
  }

  /** Whether a class is Dogear's own, or that of a library that Dogear uses. */
  public static boolean isDogears(Class<?> type) {
    return Objects.equals(type.getClassLoader(), JdkInternals.class.getClassLoader());
  }

  /** Whether this is an object of one of the program's classes, or of its libraries'. */
  public static boolean isPrograms(@Nullable Object object) {
    return object != null && !isJdks(object.getClass()) && !isDogears(object.getClass());
  }

  /** Finds the JDK's field, even if a program's subclass has one of the same name. */
  private static Field field(Object target, String name) {
    Class<?> type = target instanceof Class<?> c ? c : target.getClass();
    for (Class<?> c = type; c != null; c = c.getSuperclass()) {
      if (isJdks(c)) {
        for (Field field : declaredFields(c)) {
          if (field.getName().equals(name)) {
            return field;
          }
        }
      }
    }
    throw new NoSuchFieldError(type.getName() + "." + name);
  }

  private static Field[] declaredFields(Class<?> jdks) {
    Field[] fields = FIELDS.get(jdks.getName());
    if (fields == null) {
      fields = jdks.getDeclaredFields();
      FIELDS.put(jdks.getName(), fields);
    }
    return fields;
  }
}
