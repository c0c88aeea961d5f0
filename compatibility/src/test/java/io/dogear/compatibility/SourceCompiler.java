package io.dogear.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * The compiler of another language, which runs in a JVM of its own.
 *
 * @param jars a pattern for the artifact ids of the compiler's jars
 * @param command the compiler's main class, and its options other than the class path and {@code
 *     -d}
 */
public record SourceCompiler(String jars, List<String> command) {
  public static final SourceCompiler SCALA_2 =
      new SourceCompiler("scala-(compiler|reflect|library)", List.of("scala.tools.nsc.Main"));
  public static final SourceCompiler SCALA_3 =
      new SourceCompiler(
          "scala3-.*|tasty-core_3|scala-(asm|library)|(compiler|util)-interface",
          List.of("dotty.tools.dotc.Main"));
  public static final SourceCompiler KOTLIN =
      new SourceCompiler(
          "kotlinx?-.*|annotations",
          List.of("org.jetbrains.kotlin.cli.jvm.K2JVMCompiler", "-no-stdlib", "-no-reflect"));
  public static final SourceCompiler GROOVY =
      new SourceCompiler("groovy", List.of("org.codehaus.groovy.tools.FileSystemCompiler"));

  /**
   * Compiles a source file that is a resource beside the cases.
   *
   * @return what {@link CaseProgram#prepare} returns
   */
  public List<String> compile(String source, String mainClass, Path home, String classPath)
      throws Exception {
    Path file = home.resolve(source);
    try (InputStream in = SourceCompiler.class.getResourceAsStream("cases/" + source)) {
      Files.copy(in, file);
    }
    Path classes = Files.createDirectory(home.resolve("classes"));
    String dogear = new PackagedInstallation().find().classPath();
    List<String> compiler =
        new ArrayList<>(LibraryCase.jars(jars).stream().map(Path::toString).toList());
    // Groovy's compiler loads the classes that the source names.
    compiler.add(dogear);
    List<String> words = new ArrayList<>();
    words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    words.addAll(
        List.of("-XX:TieredStopAtLevel=1", "-cp", String.join(File.pathSeparator, compiler)));
    words.addAll(command);
    words.addAll(List.of("-classpath", classPath + File.pathSeparator + dogear));
    words.addAll(List.of("-d", classes.toString(), file.toString()));
    Path log = home.resolve("compiler.log");
    Process process =
        new ProcessBuilder(words).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).as("the compiler ends").isTrue();
    } finally {
      process.destroyForcibly();
    }
    assertThat(process.exitValue()).as(Files.readString(log)).isZero();
    return List.of("-cp", classes + File.pathSeparator + classPath, mainClass);
  }
}
