package io.dogear.image.jdk.hotspot;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.jdk.InitialisationState;
import io.dogear.base.jdk.JdkInternals;
import java.lang.reflect.Modifier;
import java.util.List;
import jdk.internal.reflect.Reflection;

/** What the JVM knows of a class, and can do with one, beyond what reflection offers. */
public final class JvmClasses {
  private JvmClasses() {}

  /** Whether a class's static initialiser has run to its end. */
  public static boolean isInitialised(Class<?> type) {
    return JdkInternals.isInitialised(type);
  }

  /** Whether a class's static initialiser has thrown. */
  public static boolean hasFailed(Class<?> type) {
    return !isInitialised(type) && InitialisationState.hasFailed(type);
  }

  /** Runs a class's static initialiser, unless that has run. */
  public static void initialise(Class<?> type) {
    UNSAFE.ensureClassInitialized(type);
  }

  /** Makes an object without running a constructor. */
  public static Object allocate(Class<?> type) {
    return JdkInternals.allocate(type);
  }

  /** Whether the JVM treats a class as public, as it does a protected nested class. */
  public static boolean isPublic(Class<?> type) {
    return Modifier.isPublic(Reflection.getClassAccessFlags(type));
  }

  /** The classes that a loader has defined so far. */
  public static Class<?>[] definedBy(ClassLoader loader) {
    List<?> all =
        (List<?>)
            UNSAFE.getReference(loader, UNSAFE.objectFieldOffset(ClassLoader.class, "classes"));
    synchronized (all) {
      return all.toArray(new Class<?>[0]);
    }
  }
}
