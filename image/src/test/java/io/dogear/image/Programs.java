package io.dogear.image;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;

/** Compiles test programs, all in package {@code p}, and starts JVMs for them. */
public final class Programs {
  private static final int OLDEST_TARGET = 8;
  private static final String CLASS_PATH = classPath();

  private Programs() {}

  /** The sources of the programs that are kept as resources, by class name. */
  public static Map<String, String> kept(String... names) throws IOException {
    Map<String, String> sources = new LinkedHashMap<>();
    for (String name : names) {
      try (var in = Programs.class.getResourceAsStream("programs/" + name + ".java")) {
        sources.put(name, new String(in.readAllBytes(), UTF_8));
      }
    }
    return sources;
  }

  /** Compiles for a Java release from 5 on, and gives the directory of the classes. */
  public static Path compile(Path directory, int release, Map<String, String> sources)
      throws IOException {
    Path classes = Files.createTempDirectory(directory, "java" + release + " ");
    Path folder = Files.createTempDirectory(directory, "sources");
    List<String> arguments = new ArrayList<>(List.of("-g", "-nowarn", "-proc:none", "--release"));
    arguments.add("" + Math.max(release, OLDEST_TARGET));
    arguments.addAll(List.of("-cp", location(Probe.class), "-d", classes.toString()));
    for (var source : sources.entrySet()) {
      Path file = folder.resolve(source.getKey() + ".java");
      arguments.add(Files.writeString(file, source.getValue()).toString());
    }
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int code =
        ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, arguments.toArray(String[]::new));
    assertThat(code).as(errors.toString(UTF_8)).isZero();
    if (release < OLDEST_TARGET) {
      try (Stream<Path> files = Files.list(classes.resolve("p"))) {
        for (Path file : files.toList()) {
          Files.write(file, backdate(Files.readAllBytes(file), release));
        }
      }
    }
    return classes;
  }

  /** Compiles p.Main with this body of main, and other classes. */
  public static Path compileMain(Path directory, String body, Map<String, String> others)
      throws IOException {
    Map<String, String> sources = new LinkedHashMap<>(others);
    sources.put(
        "Main",
        """
        package p;
        import static io.dogear.image.Probe.*;
        public class Main { public static void main(String[] args) throws Throwable { %s } }
        """
            .formatted(body));
    return compile(directory, 25, sources);
  }

  /** Today's compiler has no older target, but makes the same code from the older language. */
  private static byte[] backdate(byte[] classFile, int release) {
    ClassNode node = new ClassNode();
    new ClassReader(classFile).accept(node, release == 5 ? ClassReader.SKIP_FRAMES : 0);
    node.version = Opcodes.V1_5 + release - 5;
    ClassWriter writer = new ClassWriter(0);
    node.accept(writer);
    return writer.toByteArray();
  }

  /** Runs a class of the tests in a new JVM, which must succeed, and gives its output. */
  public static String java(Path directory, List<String> options, Class<?> main, List<String> args)
      throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("@" + TestHost.flagsFile());
    command.add("-Ddogear.root=" + System.getProperty("dogear.root"));
    command.add("-XX:CompileCommand=quiet");
    // Or arming it would deoptimise the frames that were warmed up.
    command.add("-XX:CompileCommand=dontinline," + Probe.class.getName() + "::*");
    command.addAll(options);
    command.addAll(List.of("-Xmx512m", "-cp", CLASS_PATH, main.getName()));
    command.addAll(args);
    Path output = Files.createTempFile(directory, "output", "");
    Process process =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor(20, TimeUnit.MINUTES)).as("%s ends", options).isTrue();
    } finally {
      process.destroyForcibly();
    }
    String text = Files.readString(output);
    assertThat(process.exitValue()).as("%s%n%s", options, text).isZero();
    return text;
  }

  private static String classPath() {
    return location(Probe.class) + File.pathSeparator + System.getProperty("java.class.path");
  }

  private static String location(Class<?> type) {
    return new File(
            java.net.URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()))
        .getPath();
  }
}
