package io.dogear.image.loader;

import io.dogear.image.jdk.hotspot.JavaLauncher;
import io.dogear.image.jdk.hotspot.JvmClasses;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.jspecify.annotations.Nullable;

/** A user's program: its classes, its main class and its arguments. Making one loads nothing. */
public final class Program implements AutoCloseable {
  private static final String CLASS_PATH = "java.class.path";

  private final ClassPath classPath;
  private final ProgramLoader loader;
  private final String mainClassName;
  private final List<String> arguments;
  private @Nullable PreviousLoaders previous;
  private @Nullable ReachableCode reachableCode;

  /** The JVM's loaders and class path from before {@link #install}. */
  private record PreviousLoaders(
      ClassLoader system, @Nullable ClassLoader context, String classPath) {}

  private Program(
      ClassPath classPath, ProgramLoader loader, String mainClassName, List<String> arguments) {
    this.classPath = classPath;
    this.loader = loader;
    this.mainClassName = mainClassName;
    this.arguments = List.copyOf(arguments);
  }

  /**
   * A program named as for {@code java -cp}.
   *
   * @throws ProgramLoadException if the main class is not there
   */
  public static Program onClassPath(
      String classPath, String mainClass, List<String> arguments, ProgramHost host) {
    return of(ClassPath.parse(classPath), mainClass, arguments, host);
  }

  /**
   * A program named as for {@code java -jar}.
   *
   * @throws ProgramLoadException if the jar can't be read or has no main class
   */
  public static Program inJar(Path jar, List<String> arguments, ProgramHost host) {
    String mainClass;
    try (JarFile file = new JarFile(jar.toFile(), false)) {
      Manifest manifest = file.getManifest();
      mainClass =
          manifest == null
              ? null
              : manifest.getMainAttributes().getValue(Attributes.Name.MAIN_CLASS);
    } catch (IOException e) {
      throw new ProgramLoadException("can't read the jar " + jar, e);
    }
    if (mainClass == null) {
      throw new ProgramLoadException(jar + " has no Main-Class in its manifest: use -cp JAR MAIN");
    }
    return of(ClassPath.of(List.of(jar.toAbsolutePath())), mainClass.strip(), arguments, host);
  }

  /** A program that is read from the {@link ProgramCopy} in a directory. */
  public static Program inCopy(
      Path directory, String mainClass, List<String> arguments, ProgramHost host) {
    return of(ProgramCopy.read(directory), mainClass, arguments, host);
  }

  private static Program of(
      ClassPath classPath, String mainClass, List<String> arguments, ProgramHost host) {
    ProgramLoader loader = new ProgramLoader(classPath, host, null);
    Program program = new Program(classPath, loader, mainClass.replace('/', '.'), arguments);
    if (loader.classFile(program.mainClassName) == null) {
      throw new ProgramLoadException(
          "there is no class " + program.mainClassName + " in " + classPath);
    }
    return program;
  }

  /** The same classes, in the same loader, with other arguments. */
  public Program withArguments(List<String> newArguments) {
    return new Program(classPath, loader, mainClassName, newArguments);
  }

  /** The loader of the program's classes. */
  public ProgramLoader loader() {
    return loader;
  }

  ClassPath classPath() {
    return classPath;
  }

  /** Whether any entry of the class path lies in this directory. */
  public boolean isLoadedFrom(Path directory) {
    try {
      Path real = directory.toFile().getCanonicalFile().toPath();
      return classPath.entries().stream()
          .anyMatch(entry -> entry.location.toPath().startsWith(real));
    } catch (IOException unreachable) {
      return false;
    }
  }

  /** The code that the main class leads to. The first call reads all of that code. */
  public synchronized ReachableCode reachableCode() {
    if (reachableCode == null) {
      reachableCode = new ReachableCode(loader, List.of(mainClassName));
    }
    return reachableCode;
  }

  /** The binary name of the main class. */
  public String mainClassName() {
    return mainClassName;
  }

  /**
   * Makes the program's loader this thread's context loader and the JVM's system loader, and its
   * class path the JVM's, as they would be without Dogear.
   */
  public void install() {
    if (previous == null) {
      previous =
          new PreviousLoaders(
              ClassLoader.getSystemClassLoader(),
              Thread.currentThread().getContextClassLoader(),
              System.getProperty(CLASS_PATH));
      setLoaders(loader, loader, classPath.toString());
    }
    Thread.currentThread().setContextClassLoader(loader);
  }

  private static void setLoaders(
      ClassLoader system, @Nullable ClassLoader context, String classPath) {
    JavaLauncher.setSystemLoader(system);
    Thread.currentThread().setContextClassLoader(context);
    System.setProperty(CLASS_PATH, classPath);
  }

  /**
   * Runs {@code main} on this thread. What the program throws passes through.
   *
   * @throws ProgramLoadException if there is no {@code main} that {@code java} would run
   */
  public void start() throws Throwable {
    start(null);
  }

  /** Runs {@code main}, on this instance of the main class if it needs one and one is given. */
  public void start(@Nullable Object instance) throws Throwable {
    install();
    Class<?> type = mainClass();
    Method main = JavaLauncher.mainMethod(type);
    if (main == null) {
      throw new ProgramLoadException(
          mainClassName + " has no method void main(String[]) or void main()");
    }
    main.setAccessible(true);
    JvmClasses.initialise(type);
    try {
      boolean needsInstance = instance == null && !Modifier.isStatic(main.getModifiers());
      Object receiver = needsInstance ? constructor(type).newInstance() : instance;
      if (main.getParameterCount() == 0) {
        main.invoke(receiver);
      } else {
        main.invoke(receiver, (Object) arguments.toArray(new String[0]));
      }
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  /**
   * Runs the program through a handle that takes two objects, in place of {@code main}. The stack
   * reader stops at the frames of this class, so a resumed program must be entered here.
   */
  public @Nullable Object enter(MethodHandle entry, @Nullable Object first, Object second)
      throws Throwable {
    return entry.invoke(first, second);
  }

  private Class<?> mainClass() {
    try {
      return Class.forName(mainClassName, false, loader);
    } catch (ClassNotFoundException | LinkageError e) {
      throw new ProgramLoadException("can't load the main class " + mainClassName, e);
    }
  }

  private static Constructor<?> constructor(Class<?> type) {
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      if (constructor.getParameterCount() == 0
          && !Modifier.isPrivate(constructor.getModifiers())
          && !Modifier.isAbstract(type.getModifiers())) {
        constructor.setAccessible(true);
        return constructor;
      }
    }
    throw new ProgramLoadException(
        type.getName() + " has an instance main, so it needs a constructor without parameters");
  }

  /** Undoes {@link #install} and closes the program's jars, for a JVM that outlives the program. */
  @Override
  public void close() throws IOException {
    if (previous != null) {
      setLoaders(previous.system(), previous.context(), previous.classPath());
      previous = null;
    }
    loader.release();
  }
}
