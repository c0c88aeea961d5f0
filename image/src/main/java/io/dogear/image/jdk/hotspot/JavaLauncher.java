package io.dogear.image.jdk.hotspot;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.jar.JarFile;
import jdk.internal.access.SharedSecrets;
import jdk.internal.misc.MethodFinder;
import org.jspecify.annotations.Nullable;

/**
 * The steps by which the {@code java} command starts a program, which Dogear takes in its place.
 */
public final class JavaLauncher {
  private JavaLauncher() {}

  /** The {@code main} method that the command would run, if there is one. */
  public static @Nullable Method mainMethod(Class<?> type) {
    return MethodFinder.findMainMethod(type);
  }

  /**
   * Whether a jar's manifest has a {@code Class-Path}. This is quicker than parsing the manifest.
   */
  public static boolean hasClassPath(JarFile jar) throws IOException {
    return SharedSecrets.javaUtilJarAccess().jarFileHasClassPathAttribute(jar);
  }

  /** Sets what {@link ClassLoader#getSystemClassLoader} returns. */
  public static void setSystemLoader(ClassLoader loader) {
    UNSAFE.putReferenceVolatile(
        ClassLoader.class, UNSAFE.objectFieldOffset(ClassLoader.class, "scl"), loader);
  }
}
