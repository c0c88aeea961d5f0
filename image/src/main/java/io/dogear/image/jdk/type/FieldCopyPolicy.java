package io.dogear.image.jdk.type;

import io.dogear.base.jdk.JdkInternals;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a copy of an object's fields is a copy of the object. That holds for the
 * program's classes, unless they have native state. Of the JDK's classes, it holds for all but the
 * {@link JvmBoundClasses} and their subclasses.
 */
public final class FieldCopyPolicy {
  private static final String RESOURCE =
      "close it and set that variable to null when you have finished with it, or close and reopen it in an org.crac.Resource";

  private static final String FETCH =
      "set that variable to null when you have finished with it, and fetch the object anew each time that you need it";

  private static final ClassValue<String> OBJECTIONS =
      new ClassValue<>() {
        @Override
        protected String computeValue(Class<?> type) {
          String objection = examine(type);
          return objection == null ? "" : objection;
        }
      };

  private FieldCopyPolicy() {}

  /** Why objects of this class can't be copied, as "the object; advice"; null if they can. */
  public static @Nullable String objection(Class<?> type) {
    String objection = OBJECTIONS.get(type);
    return objection.isEmpty() ? null : objection;
  }

  /** The quick part of that test: whether none of a class's JDK ancestry is bound to one JVM. */
  public static boolean admits(Class<?> type) {
    if (JdkInternals.isLambda(type)) {
      return true;
    }
    for (Class<?> c = type; c != null; c = c.getSuperclass()) {
      if (ClassOrigin.isJdk(c) && JvmBoundClasses.contains(c)) {
        return false;
      }
    }
    return !ClassOrigin.isDogear(type);
  }

  private static @Nullable String examine(Class<?> type) {
    if (ClassOrigin.isDogear(type)) {
      return "Dogear's own " + type.getName() + "; please report this as a bug in Dogear";
    }
    if (!admits(type)) {
      return describe(type);
    }
    for (Class<?> c = type; !ClassOrigin.isJdk(c); c = c.getSuperclass()) {
      if (ClassOrigin.isDogear(c) ? hasField(c, false) : holdsNativeState(c)) {
        return "native state (" + type.getName() + "); " + RESOURCE;
      }
    }
    return null;
  }

  /**
   * Whether objects of a class look like peers: they have native methods, and room for a pointer.
   */
  private static boolean holdsNativeState(Class<?> type) {
    return hasField(type, true) && hasNativeMethod(type);
  }

  private static boolean hasNativeMethod(Class<?> type) {
    try {
      for (Method method : type.getDeclaredMethods()) {
        if (Modifier.isNative(method.getModifiers()) && !Modifier.isStatic(method.getModifiers())) {
          return true;
        }
      }
      return false;
    } catch (NoClassDefFoundError optionalDependency) {
      // Its native library, if it has one, is noticed when it is loaded.
      return false;
    }
  }

  private static boolean hasField(Class<?> type, boolean onlyLong) {
    for (Field field : type.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())
          && (!onlyLong || field.getType() == long.class)) {
        return true;
      }
    }
    return false;
  }

  private static String describe(Class<?> type) {
    String named = " (" + type.getName() + "); ";
    for (Class<?> c = type; c != null; c = c.getSuperclass()) {
      String name = c.getName();
      if ((name.startsWith("java.net.") && name.endsWith("Socket"))
          || name.equals("java.nio.channels.SelectableChannel")) {
        return "a socket" + named + RESOURCE;
      }
      switch (name) {
        case "java.lang.Thread" -> {
          return "a thread" + named + "let it end, and set that variable to null";
        }
        case "java.lang.Process" -> {
          return "a child process" + named + "wait for it, and set that variable to null";
        }
        case "java.lang.ClassLoader" -> {
          return "a class loader"
              + named
              + "use a URLClassLoader or a subclass of ClassLoader in its place";
        }
        case "sun.nio.fs.UnixDirectoryStream", "sun.nio.fs.UnixSecureDirectoryStream" -> {
          return "an open directory"
              + named
              + "read its names into a list first, as with Files.list(directory).toList()";
        }
        default -> {}
      }
    }
    return "an object that belongs to this JVM"
        + named
        + (AutoCloseable.class.isAssignableFrom(type) ? RESOURCE : FETCH);
  }
}
