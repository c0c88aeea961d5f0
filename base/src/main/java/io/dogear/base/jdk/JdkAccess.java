package io.dogear.base.jdk;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.util.List;

/**
 * Gets the access to the JDK that messaging needs, in a JVM that was started without Dogear's
 * options, as plain {@code mpirun java} starts one. It uses only what {@code jdk.unsupported}
 * exports, and the JVM prints no warning.
 */
public final class JdkAccess {
  private static final List<String> PACKAGES =
      List.of(
          "jdk.internal.access",
          "jdk.internal.foreign",
          "jdk.internal.misc",
          "jdk.internal.reflect",
          "sun.nio.ch");

  private static final int ALL_MODES = -1;

  private JdkAccess() {}

  /**
   * Must come before any use of those packages, since a reference that failed once stays failed.
   */
  public static void ensure() {
    Module base = Object.class.getModule();
    Module own = JdkAccess.class.getModule();
    for (String name : PACKAGES) {
      if (!base.isExported(name, own)) {
        grant(base, own);
        return;
      }
    }
  }

  private static void grant(Module base, Module own) {
    try {
      MethodHandles.Lookup lookup = trustedLookup();
      MethodHandle export =
          lookup.findVirtual(
              Module.class,
              "implAddExports",
              MethodType.methodType(void.class, String.class, Module.class));
      for (String name : PACKAGES) {
        export.invoke(base, name, own);
      }
      lookup
          .findStatic(
              Module.class,
              "implAddEnableNativeAccessToAllUnnamed",
              MethodType.methodType(void.class))
          .invoke();
      // Kryo uses sun.misc.Unsafe, of which each rank would otherwise warn.
      Class<?> unsafe = Class.forName("sun.misc.Unsafe");
      lookup
          .findStatic(unsafe, "trySetMemoryAccessWarned", MethodType.methodType(boolean.class))
          .invoke();
    } catch (Throwable e) {
      throw new IllegalStateException(
          "Dogear can't run in this JVM as it was started: use 'dogear run' and JDK 25", e);
    }
  }

  private static MethodHandles.Lookup trustedLookup() throws ReflectiveOperationException {
    // By name, since javac's warning about this class can't be suppressed.
    Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
    Constructor<?> hidden =
        MethodHandles.Lookup.class.getDeclaredConstructor(Class.class, Class.class, int.class);
    Constructor<?> callable =
        (Constructor<?>)
            factory
                .getMethod("newConstructorForSerialization", Class.class, Constructor.class)
                .invoke(
                    factory.getMethod("getReflectionFactory").invoke(null),
                    MethodHandles.Lookup.class,
                    hidden);
    return (MethodHandles.Lookup) callable.newInstance(Object.class, null, ALL_MODES);
  }
}
