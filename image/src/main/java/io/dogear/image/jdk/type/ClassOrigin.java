package io.dogear.image.jdk.type;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.JdkInternals;
import java.lang.reflect.Proxy;
import java.util.List;

/** Whose a class is: the JDK's, Dogear's or the program's. */
public final class ClassOrigin {
  private static final String ROOT = "io.dogear.";
  private static final List<String> MODULES =
      List.of(
          "base",
          "datatype",
          "messaging",
          "store",
          "files",
          "image",
          "ckpt",
          "recovery",
          "cli",
          "testkit");
  private static final List<String> MPI_PACKAGES = List.of("mpi.", "mpjbuf.");

  private ClassOrigin() {}

  /** Whether this class is the JDK's. A proxy class does not count. */
  public static boolean isJdk(Class<?> type) {
    return JdkInternals.isJdks(type) && !Proxy.isProxyClass(type);
  }

  /** Whether this is one of Dogear's classes, whose fields are never stored. */
  public static boolean isDogear(Class<?> type) {
    return JdkInternals.isDogears(type) && isInProductPackage(type.getName());
  }

  /**
   * Whether a class of this binary name would be part of Dogear itself. Other packages below {@code
   * io.dogear} and {@code mpi}, such as those of the examples, belong to programs.
   */
  public static boolean isInProductPackage(String className) {
    if (className.startsWith(ROOT)) {
      int end = className.indexOf('.', ROOT.length());
      return end > 0 && MODULES.contains(className.substring(ROOT.length(), end));
    }
    return MPI_PACKAGES.contains(className.substring(0, className.lastIndexOf('.') + 1));
  }

  /** Whether this is one of Dogear's classes outside its API, whose name is never stored either. */
  public static boolean isInternal(Class<?> type) {
    return type.getName().startsWith(ROOT) && isDogear(type);
  }

  /**
   * Whether a class of this name only passes a dynamic language's calls on, and so is no place to
   * show a user.
   */
  public static boolean isDynamicDispatch(String className) {
    return className.startsWith("org.codehaus.groovy.")
        || className.startsWith("groovy.lang.")
        || className.startsWith("org.apache.groovy.")
        || className.startsWith("clojure.lang.");
  }

  /** A class's name as its source has it, for messages. */
  public static String shortName(Class<?> type) {
    if (JdkInternals.isLambda(type)) {
      return "a lambda in " + shortName(type.getNestHost());
    }
    String name = type.getTypeName();
    int nested = name.lastIndexOf('$') + 1;
    boolean named = nested > 0 && nested < name.length() && Character.isLetter(name.charAt(nested));
    return name.substring(named ? nested : name.lastIndexOf('.') + 1);
  }

  /** Whether one of the JDK's loaders defined a class, as they also do some proxies. */
  public static boolean hasJdkLoader(Class<?> type) {
    return JdkInternals.isJdks(type);
  }

  /** Whether a class is on Dogear's class path, as Dogear's libraries are too. */
  public static boolean hasDogearLoader(Class<?> type) {
    return JdkInternals.isDogears(type);
  }

  public static boolean isLambda(Class<?> type) {
    return JdkInternals.isLambda(type);
  }

  /** The decline for a class in a module that was made while the program ran. */
  public static CheckpointDeclinedException inModuleLayer(Class<?> type) {
    return new CheckpointDeclinedException(
        "jdk.translet".equals(type.getModule().getName())
            ? "a compiled XSLT stylesheet; keep its source, and compile it for each use"
            : type.getName()
                + ", a class in a module layer of the program's own; load it with a URLClassLoader");
  }
}
