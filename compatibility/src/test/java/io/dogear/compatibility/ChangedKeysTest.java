package io.dogear.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each program reaches a hash code, an order and an ordinary method through its language's own
 * functions. Only the ordinary method may change.
 */
class ChangedKeysTest {
  private static final String RULES =
      """
      public class Rules {
        public static int mix() { return %d; }
        public static int rank(int x) { return %d * x; }
        public static int advance(int x) { return x + %d; }
      }
      """;

  @TempDir Path home;

  @Test
  void inScala() throws Exception {
    String classPath = classPath("scala-library");
    check(SourceCompiler.SCALA_2.compile("ScalaKeys.scala", "ScalaKeys", home, classPath));
  }

  @Test
  void inKotlin() throws Exception {
    String classPath = classPath("kotlin-stdlib");
    check(SourceCompiler.KOTLIN.compile("KotlinKeys.kt", "KotlinKeysKt", home, classPath));
  }

  @Test
  void inGroovy() throws Exception {
    String classPath = classPath("groovy");
    check(SourceCompiler.GROOVY.compile("GroovyKeys.groovy", "GroovyKeys", home, classPath));
  }

  @Test
  void inClojure() throws Exception {
    String classPath =
        classPath("clojure|spec.alpha|core.specs.alpha")
            + File.pathSeparator
            + Job.classPathOf(ChangedKeysTest.class);
    check(List.of("-cp", classPath, "clojure.main", "@io/dogear/compatibility/cases/keys.clj"));
  }

  private void check(List<String> program) throws Exception {
    try (Job job = new Job(home.toRealPath(), 1, program).withPlainArguments()) {
      job.run("--at", "0:2:stop").expect(75);

      compileRules(2, -1, 10);
      assertThat(job.run("--accept-changes").expect(1).err())
          .contains(
              "! the method Rules.mix() is not the same, and saved hash tables",
              "! the method Rules.rank(int) is not the same, and saved sorted collections")
          .doesNotContain("! the method Rules.advance");

      compileRules(1, 1, 10);
      job.run("--accept-changes").expect(0);
      assertThat(job.output(0)).isEqualTo("1 1 11\n");
    }
  }

  /** The first version of the rules, and a language's jars. */
  private String classPath(String jars) throws Exception {
    StringJoiner entries = new StringJoiner(File.pathSeparator).add(compileRules(1, 1, 1));
    LibraryCase.jars(jars).forEach(jar -> entries.add(jar.toString()));
    return entries.toString();
  }

  private String compileRules(int hash, int direction, int stride) throws Exception {
    Path source =
        Files.writeString(home.resolve("Rules.java"), RULES.formatted(hash, direction, stride));
    String classes = home.resolve("rules").toString();
    ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
    assertThat(
            javac.run(
                System.out,
                System.err,
                "-proc:none",
                "--release",
                "17",
                "-d",
                classes,
                "" + source))
        .isZero();
    return classes;
  }
}
