package io.dogear.image.loader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.files.jdk.FixedMemory;
import io.dogear.image.ImageRun;
import io.dogear.image.Probe;
import io.dogear.image.Programs;
import io.dogear.image.TestHost;
import io.dogear.messaging.call.CurrentRank;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.call.SafepointHandler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgramTest {
  @TempDir Path directory;

  @Test
  void aJarBringsItsClassPathVersionsResourcesAndServices() throws Throwable {
    Path classes =
        compile(
            """
            log(Library.version() + args[0]);
            log(new String(Main.class.getResourceAsStream("data.txt").readAllBytes()));
            log(java.util.ServiceLoader.load(Runnable.class).findFirst().get().getClass());
            log(Main.class.getPackage().getImplementationVersion());
            log(Main.class.getProtectionDomain().getCodeSource().getLocation().toURI().getPath());
            """,
            Map.of("Library", library("old")));
    Path newer = Programs.compile(directory, 25, Map.of("Library", library("new")));
    Path home = Files.createDirectories(directory.resolve("my app/lib")).getParent().toRealPath();
    jar(
        home.resolve("lib/library.jar"),
        "Multi-Release: true\n",
        Map.of(
            "p/Library.class", bytes(classes, "Library"),
            "META-INF/versions/21/p/Library.class", bytes(newer, "Library"),
            "META-INF/services/java.lang.Runnable", "p.Library".getBytes(UTF_8)));
    Path app =
        jar(
            home.resolve("app.jar"),
            "Main-Class: p.Main\nClass-Path: lib/library.jar\nImplementation-Version: 7\n",
            Map.of("p/Main.class", bytes(classes, "Main"), "p/data.txt", "text".getBytes(UTF_8)));
    List<String> expected = List.of("new!", "text", "class p.Library", "7", app.toString());

    assertThat(logOf(Program.inJar(app, List.of("!"), TestHost.INSTANCE))).isEqualTo(expected);
    assertThat(
            logOf(
                Program.onClassPath(
                    home + "/*:absent/*", "p/Main", List.of("!"), TestHost.INSTANCE)))
        .isEqualTo(expected);
  }

  @Test
  void theProgramSeesItselfAsTheSystemAndNoneOfOurLibraries() throws Throwable {
    Path classes =
        compile(
            """
            ClassLoader own = Main.class.getClassLoader();
            log("" + (own == ClassLoader.getSystemClassLoader()));
            log("" + (own == Thread.currentThread().getContextClassLoader()));
            log("" + (new java.net.URLClassLoader(new java.net.URL[0]).loadClass("p.Main") == Main.class));
            log("" + (javax.tools.ToolProvider.getSystemJavaCompiler() != null));
            log("" + (ClassLoader.getSystemResource("org/objectweb/asm/Type.class") == null));
            log("" + !own.getResources("io/dogear/image/Probe.class").hasMoreElements());
            log(System.getProperty("java.class.path"));
            try { Class.forName("org.objectweb.asm.Type"); } catch (ClassNotFoundException e) { log("hidden"); }
            """,
            Map.of());
    ClassLoader system = ClassLoader.getSystemClassLoader();

    assertThat(
            logOf(Program.onClassPath(classes.toString(), "p.Main", List.of(), TestHost.INSTANCE)))
        .containsExactly("true", "true", "true", "true", "true", "true", "" + classes, "hidden");
    assertThat(ClassLoader.getSystemClassLoader()).isSameAs(system);
  }

  @Test
  void aDirectCallOfUnsafeGetsMemoryThatARestartCanBringBack() throws Throwable {
    Path classes =
        compile(
            """
            var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            var unsafe = (sun.misc.Unsafe) field.get(null);
            long address = unsafe.allocateMemory(8);
            unsafe.putLong(address, 41);
            address = unsafe.reallocateMemory(address, 4096);
            log("" + address);
            log("" + unsafe.getLong(address));
            unsafe.freeMemory(address);
            """,
            Map.of());

    List<String> log =
        logOf(Program.onClassPath(classes.toString(), "p.Main", List.of(), TestHost.INSTANCE));

    long address = Long.parseLong(log.getFirst());
    assertThat(FixedMemory.contains(address)).isTrue();
    assertThat(log.getLast()).isEqualTo("41");
    assertThat(FixedMemory.INSTANCE.blocks()).noneMatch(block -> block.address() == address);
  }

  @Test
  void ourApiWinsOverTheProgramsCopyButItsLibrariesAreItsOwn() throws Throwable {
    Map<String, String> copies = new HashMap<>();
    for (String name :
        List.of(
            "org.assertj.core.api.Assertions",
            "org.objectweb.asm.Type",
            "mpi.Foreign",
            "io.dogear.examples.X")) {
      int dot = name.lastIndexOf('.');
      String simple = name.substring(dot + 1);
      copies.put(
          simple, "package %s; public class %s {}".formatted(name.substring(0, dot), simple));
    }
    try (Program program =
        Program.onClassPath("" + compile("", copies), "p.Main", List.of(), TestHost.INSTANCE)) {
      ProgramLoader loader = program.loader();

      assertThat(loader.loadClass("org.assertj.core.api.Assertions")).isSameAs(Assertions.class);
      assertThat(ProgramLoader.defined(loader.loadClass("org.objectweb.asm.Type"))).isTrue();
      assertThat(ProgramLoader.defined(loader.loadClass("io.dogear.examples.X"))).isTrue();
      assertThatThrownBy(() -> loader.loadClass("mpi.Foreign"))
          .isInstanceOf(ClassNotFoundException.class);
    }
  }

  @Test
  void everyWayToSleepWaitsInTheRankAndNamesakesDoNot() throws Throwable {
    Path classes =
        compile(
            """
            interface Nap { void take(long time) throws InterruptedException; }
            class Worker extends Thread { static void nap() throws Exception { sleep(0); } }
            class Hiding extends Thread { public static void sleep(long time) { log("own"); } }
            Thread.sleep(0);
            Thread.sleep(0, 1);
            Thread.sleep(java.time.Duration.ZERO);
            java.util.concurrent.TimeUnit.NANOSECONDS.sleep(1);
            ((Nap) Thread::sleep).take(0);
            ((Nap) java.util.concurrent.TimeUnit.NANOSECONDS::sleep).take(1);
            Worker.nap();
            Hiding.sleep(0);
            Thread.currentThread().interrupt();
            try { Thread.sleep(Long.MAX_VALUE); } catch (InterruptedException e) { log("woken"); }
            """,
            Map.of());
    Rank rank = ImageRun.newRank(_ -> SafepointHandler.Next.PROCEED);
    try {
      assertThat(
              logOf(
                  Program.onClassPath(classes.toString(), "p.Main", List.of(), TestHost.INSTANCE)))
          .containsExactly("own", "woken");
      assertThat(rank.calls()).isEqualTo(8);
    } finally {
      CurrentRank.install(null, null);
    }
  }

  @Test
  void anExceptionOfMainPassesThroughWithItsOwnLineNumber() throws Throwable {
    Path classes = compile("throw new java.io.EOFException(\"own\");", Map.of());
    try (Program program =
        Program.onClassPath(classes.toString(), "p.Main", List.of(), TestHost.INSTANCE)) {
      assertThatThrownBy(program::start)
          .isInstanceOf(java.io.EOFException.class)
          .satisfies(thrown -> assertThat(thrown.getStackTrace()[0].getLineNumber()).isEqualTo(3));
    }
  }

  @Test
  void mainIsTheLastFrameOfAStackTrace() throws Throwable {
    Path classes =
        compile(
            """
            class Own extends Error {
              public StackTraceElement[] getStackTrace() { return super.getStackTrace(); }
            }
            Throwable own = new Own();
            for (var frame : Thread.currentThread().getStackTrace()) { log(frame.getMethodName()); }
            log(new IllegalStateException().getStackTrace().length);
            log(own.getStackTrace().length);
            """,
            Map.of());

    assertThat(
            logOf(Program.onClassPath(classes.toString(), "p.Main", List.of(), TestHost.INSTANCE)))
        .containsExactly("getStackTrace", "main", "1", "1");
  }

  @Test
  void aProgramThatCannotStartSaysWhy() throws Exception {
    Path classes = compile("", Map.of("Library", library("")));
    Path bare = jar(directory.resolve("bare.jar"), "", Map.of());

    assertThatThrownBy(
            () -> Program.onClassPath("" + classes, "p.main", List.of(), TestHost.INSTANCE))
        .hasMessage("there is no class p.main in " + classes);
    assertThatThrownBy(() -> Program.inJar(bare, List.of(), TestHost.INSTANCE))
        .hasMessageContaining("no Main-Class");
    assertThatThrownBy(
            () -> Program.inJar(classes.resolve("p/Main.class"), List.of(), TestHost.INSTANCE))
        .hasMessageContaining("can't read the jar");
    assertThatThrownBy(
            () ->
                logOf(Program.onClassPath("" + classes, "p.Library", List.of(), TestHost.INSTANCE)))
        .isInstanceOf(ProgramLoadException.class)
        .hasMessageContaining("p.Library has no method void main");
  }

  private Path compile(String body, Map<String, String> others) throws IOException {
    return Programs.compileMain(directory, body, others);
  }

  private static String library(String version) {
    return """
        package p;
        public class Library implements Runnable {
          static String version() { return "%s"; }
          public void run() {}
        }
        """
        .formatted(version);
  }

  private static byte[] bytes(Path classes, String name) throws IOException {
    return Files.readAllBytes(classes.resolve("p/" + name + ".class"));
  }

  private static Path jar(Path file, String manifest, Map<String, byte[]> entries)
      throws IOException {
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(file))) {
      out.putNextEntry(new JarEntry("META-INF/MANIFEST.MF"));
      out.write(("Manifest-Version: 1.0\n" + manifest).getBytes(UTF_8));
      for (var entry : entries.entrySet()) {
        out.putNextEntry(new JarEntry(entry.getKey()));
        out.write(entry.getValue());
      }
    }
    return file;
  }

  private static List<String> logOf(Program program) throws Throwable {
    List<String> log = Probe.reset(true);
    try (program) {
      program.start();
    }
    return new ArrayList<>(log);
  }
}
