package io.dogear.base.jdk;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.util.List;
import jdk.internal.misc.Unsafe;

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
      ModuleLayer.Controller controller = bootLayerController();
      for (String name : PACKAGES) {
        controller.addExports(base, name, own);
      }
      MethodHandles.Lookup lookup = Trusted.LOOKUP;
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

  /** The JDK makes no controller for the boot layer, so this calls the hidden constructor. */
  private static ModuleLayer.Controller bootLayerController() throws ReflectiveOperationException {
    // By name, since javac's warning about this class can't be suppressed.
    Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
    Constructor<?> hidden = ModuleLayer.Controller.class.getDeclaredConstructor(ModuleLayer.class);
    Constructor<?> callable =
        (Constructor<?>)
            factory
                .getMethod("newConstructorForSerialization", Class.class, Constructor.class)
                .invoke(
                    factory.getMethod("getReflectionFactory").invoke(null),
                    ModuleLayer.Controller.class,
                    hidden);
    return (ModuleLayer.Controller) callable.newInstance(ModuleLayer.boot());
  }

  /** Holds the JDK's own lookup, which may reach any member. It needs the packages exported. */
  static final class Trusted {
    static final MethodHandles.Lookup LOOKUP = find();

    private Trusted() {}

    private static MethodHandles.Lookup find() {
      Unsafe unsafe = Unsafe.getUnsafe();
      Class<?> owner = MethodHandles.Lookup.class;
      unsafe.ensureClassInitialized(owner);
      // HotSpot keeps a class's static fields in its Class object.
      return (MethodHandles.Lookup)
          unsafe.getReference(owner, unsafe.objectFieldOffset(owner, "IMPL_LOOKUP"));
    }
  }
}
