package io.dogear.itests.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;

/** Compiles the manual's Java snippets, each inside a class that declares what they leave out. */
final class SnippetCompiler {
  private static final Pattern PROGRAM = Pattern.compile("(?m)^public class (\\w+)");
  private static final Pattern IMPORT = Pattern.compile("(?m)^import .*");

  private SnippetCompiler() {}

  /** Compiles a whole program, members of a class or statements, and runs any assertions. */
  static void check(String snippet, Path directory)
      throws IOException, ReflectiveOperationException {
    Matcher program = PROGRAM.matcher(snippet);
    if (program.find()) {
      compile(directory, Files.writeString(directory.resolve(program.group(1) + ".java"), snippet));
      return;
    }
    List<String> imports = IMPORT.matcher(snippet).results().map(line -> line.group()).toList();
    String body = IMPORT.matcher(snippet).replaceAll("").strip();
    boolean isMember = body.matches("(?s)(@|(final )?class ).*");
    String member =
        isMember ? body : "public static void run() throws Exception {\n" + body + "\n}";
    String source = surround(String.join("\n", imports), member);
    compile(directory, Files.writeString(directory.resolve("Snippet.java"), source));
    if (body.contains("\nassert ")) {
      try (var loader = new URLClassLoader(new URL[] {directory.toUri().toURL()})) {
        loader.setDefaultAssertionStatus(true);
        loader.loadClass("Snippet").getMethod("run").invoke(null);
      }
    }
  }

  private static String surround(String imports, String member) {
    return """
      import static org.junit.jupiter.api.Assertions.*;
      import io.dogear.ckpt.declared.*;
      import io.dogear.datatype.*;
      import io.dogear.datatype.split.*;
      import io.dogear.recovery.check.*;
      import io.dogear.testkit.*;
      import java.io.*;
      import java.net.Socket;
      import java.util.*;
      import mpi.*;
      import org.crac.*;
      %s
      public class Snippet {
        static class Heat {}
        static class Relay {}
        static final int TAG = 7;
        static int rank, side, top, left, rows, columns, steps;
        static double[] cells, matrix, grid, sum;
        static Intracomm comm;
        static DeclaredState state;
        static Variable<Integer> step;
        static void exchangeHalosAndCompute() {}
        static void scale(double[] values, double factor) {}
        static Socket connect() { return null; }
        %s
      }
      """
        .formatted(imports, member);
  }

  static void compile(Path classes, Path... sources) {
    List<String> arguments = new ArrayList<>(List.of("-g", "-proc:none", "-d", classes.toString()));
    List.of(sources).forEach(source -> arguments.add(source.toString()));
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int code =
        ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, arguments.toArray(String[]::new));
    assertThat(code).as(errors.toString(StandardCharsets.UTF_8)).isZero();
  }
}
