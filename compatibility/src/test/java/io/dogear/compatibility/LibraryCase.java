package io.dogear.compatibility;

import io.dogear.recovery.check.Job;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** One case of the matrix: a class that is marked as a {@link Library}. */
public record LibraryCase(Class<?> type, Library library) {
  static final Path ROOT = Path.of(System.getProperty("dogear.root"));

  private static final String PACKAGE = LibraryCase.class.getPackageName() + ".cases";

  /** All cases, in the order of their names. */
  static List<LibraryCase> all() throws IOException, ClassNotFoundException {
    Path directory = Path.of(Job.classPathOf(LibraryCase.class), PACKAGE.replace('.', '/'));
    List<LibraryCase> cases = new ArrayList<>();
    try (Stream<Path> files = Files.list(directory)) {
      for (Path file : files.filter(each -> each.toString().endsWith("Case.class")).toList()) {
        String name = PACKAGE + "." + file.getFileName().toString().replace(".class", "");
        Class<?> type = Class.forName(name, false, LibraryCase.class.getClassLoader());
        if (type.isAnnotationPresent(Library.class)) {
          cases.add(new LibraryCase(type, type.getAnnotation(Library.class)));
        }
      }
    }
    cases.sort(Comparator.comparing(LibraryCase::toString, String.CASE_INSENSITIVE_ORDER));
    return cases;
  }

  /**
   * The jars of the test's class path whose artifact ids match a pattern. There is at least one.
   */
  public static List<Path> jars(String artifactPattern) {
    // A Maven repository keeps a jar as ARTIFACT/VERSION/FILE.
    List<Path> jars =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(entry -> entry.endsWith(".jar"))
            .map(Path::of)
            .filter(jar -> jar.getParent().getParent().toFile().getName().matches(artifactPattern))
            .toList();
    if (jars.isEmpty()) {
      throw new IllegalArgumentException("pom.xml has no dependency " + artifactPattern);
    }
    return jars;
  }

  /** The version of the case's first jar, or the JDK's for a part of the JDK. */
  String version() {
    return library.jars().length == 0 || library.name().startsWith("JDK")
        ? "JDK " + Runtime.version().feature()
        : jars(library.jars()[0]).getFirst().getParent().getFileName().toString();
  }

  boolean resumes() {
    return library.declines().isEmpty();
  }

  /** Makes the case's job, which has not started. */
  Job job(Path home) throws Exception {
    StringJoiner classPath = new StringJoiner(File.pathSeparator).add(Job.classPathOf(type));
    Stream.of(library.jars())
        .flatMap(pattern -> jars(pattern).stream())
        .distinct()
        .forEach(jar -> classPath.add(jar.toString()));
    return new Job(home, library.ranks(), program(home, classPath.toString()))
        .with(library.options());
  }

  private List<String> program(Path home, String classPath) throws Exception {
    if (CaseProgram.class.isAssignableFrom(type)) {
      return ((CaseProgram) type.getConstructor().newInstance()).prepare(home, classPath);
    }
    return SteppedUse.class.isAssignableFrom(type)
        ? List.of("-cp", classPath, SteppedMain.class.getName(), type.getName())
        : List.of("-cp", classPath, type.getName());
  }

  @Override
  public String toString() {
    return library.name();
  }
}
