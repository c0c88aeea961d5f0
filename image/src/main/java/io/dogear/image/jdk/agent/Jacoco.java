package io.dogear.image.jdk.agent;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.IllegalClassFormatException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.Collection;
import java.util.List;
import java.util.Objects;

/**
 * JaCoCo's agent, by reflection, since its package has another name in each release.
 *
 * <p>JaCoCo gets each class as it is on the class path, because its reports know a class by a
 * checksum of that file. Its only state is one array of <em>probes</em> for each class, in which
 * the code marks what has run.
 */
final class Jacoco {
  /** The probes of the class with this checksum and name. */
  @SuppressWarnings("ArrayRecordComponent") // The array's identity is what matters.
  record Probes(long id, String name, boolean[] hits) {}

  private final ClassFileTransformer transformer;
  private final Object agent;
  private final Object data;

  Jacoco(ClassFileTransformer transformer) {
    this.transformer = transformer;
    Class<?> type = transformer.getClass();
    try {
      agent =
          Class.forName(type.getPackageName() + ".Agent", true, type.getClassLoader())
              .getMethod("getInstance")
              .invoke(null);
    } catch (ReflectiveOperationException e) {
      throw unknownRelease(e);
    }
    data = call(agent, "getData");
  }

  byte[] instrument(ClassLoader loader, String className, URL location, byte[] classFile) {
    ProtectionDomain domain =
        new ProtectionDomain(new CodeSource(location, (CodeSigner[]) null), null);
    try {
      byte[] changed =
          transformer.transform(loader, className.replace('.', '/'), null, domain, classFile);
      return changed == null ? classFile : changed;
    } catch (IllegalClassFormatException e) {
      // JaCoCo has printed why, and a plain JVM too would run the class as it is.
      return classFile;
    }
  }

  /** The live arrays of all classes that have run. */
  List<Probes> allProbes() {
    try {
      Field field = data.getClass().getDeclaredField("store");
      field.setAccessible(true);
      Object store = field.get(data);
      synchronized (store) {
        return ((Collection<?>) call(store, "getContents")).stream().map(Jacoco::probesOf).toList();
      }
    } catch (ReflectiveOperationException e) {
      throw unknownRelease(e);
    }
  }

  /** The live array of a class, which is made if the class has not run in this JVM. */
  boolean[] probes(long id, String name, int count) {
    return probesOf(call(data, "getExecutionData", id, name, count)).hits;
  }

  /** Writes the coverage so far, as JaCoCo does when the JVM exits. */
  void dump() {
    var _ = call(agent, "dump", false);
  }

  private static Probes probesOf(Object entry) {
    return new Probes(
        (long) call(entry, "getId"),
        (String) call(entry, "getName"),
        (boolean[]) call(entry, "getProbes"));
  }

  /** A method that returns nothing gives its receiver. */
  private static Object call(Object receiver, String name, Object... arguments) {
    try {
      for (Method method : receiver.getClass().getMethods()) {
        if (method.getName().equals(name) && method.getParameterCount() == arguments.length) {
          return Objects.requireNonNullElse(method.invoke(receiver, arguments), receiver);
        }
      }
      throw new NoSuchMethodException(name);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof IOException failure
          ? new UncheckedIOException(failure)
          : unknownRelease(e);
    } catch (ReflectiveOperationException e) {
      throw unknownRelease(e);
    }
  }

  private static RuntimeException unknownRelease(Exception cause) {
    return new IllegalStateException("Dogear does not know this release of JaCoCo", cause);
  }
}
