package io.dogear.benchmarks.ordinary;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.commons.math3.linear.RealMatrix;

/** Chores that use the language and the JDK's basic classes. */
final class LanguageChores {
  private static final int CLASSES = 1000;

  private LanguageChores() {}

  static List<Chore> all() {
    Map<String, Integer> map = Map.of("a", 1, "b", 2, "c", 3, "d", 4, "e", 5);
    Random random = new Random(1);
    return List.of(
        Chore.prepared("load-classes", LanguageChores::loadClasses).limitedTo(CLASSES),
        Chore.of("nano-time", _ -> System.nanoTime()),
        Chore.of("wall-clock", _ -> System.currentTimeMillis() + Instant.now().toEpochMilli()),
        Chore.prepared("cpu-time", LanguageChores::cpuTime),
        Chore.of("identity-hash", _ -> System.identityHashCode(new Object())),
        Chore.of("map-of", _ -> map.values().stream().mapToInt(Integer::intValue).sum()),
        Chore.of("lambdas", LanguageChores::lambdas),
        Chore.of("concatenation", i -> ("step " + i + " of " + i * 0.5).hashCode()),
        Chore.of("format", i -> "%6d %s".formatted(i, "done").length()),
        Chore.of("random", _ -> (long) (random.nextGaussian() + Math.random())),
        Chore.prepared("reflection", LanguageChores::reflection),
        Chore.of("method-handles", LanguageChores::methodHandles),
        Chore.of("for-name", _ -> Class.forName(Chore.class.getName()).getModifiers()),
        Chore.of("resource", _ -> resource()),
        Chore.of("exceptions", LanguageChores::exceptions),
        Chore.of("stack-trace", _ -> new Throwable().getStackTrace().length),
        Chore.of("serialisation", LanguageChores::serialisation),
        Chore.prepared("gzip", LanguageChores::gzip));
  }

  private static Chore.Step loadClasses() throws Exception {
    Path jar =
        Path.of(RealMatrix.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    List<String> names;
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      names =
          zip.stream()
              .map(ZipEntry::getName)
              .filter(name -> name.endsWith(".class"))
              .map(name -> name.substring(0, name.lastIndexOf('.')).replace('/', '.'))
              .toList();
    }
    ClassLoader loader = LanguageChores.class.getClassLoader();
    return i -> Class.forName(names.get(i), true, loader).getModifiers();
  }

  private static Chore.Step cpuTime() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    return _ -> threads.getCurrentThreadCpuTime();
  }

  private static long lambdas(int index) {
    IntUnaryOperator chain = x -> x + index;
    for (int i = 0; i < 4; i++) {
      chain = chain.andThen(x -> x * 3 + index);
    }
    return chain.applyAsInt(index);
  }

  private static Chore.Step reflection() throws NoSuchMethodException {
    Method method = LanguageChores.class.getDeclaredMethod("lambdas", int.class);
    return i -> (long) method.invoke(null, i) + Chore.class.getDeclaredMethods().length;
  }

  private static long methodHandles(int index) throws ReflectiveOperationException {
    MethodHandle abs = MethodHandles.lookup().unreflect(Math.class.getMethod("abs", int.class));
    try {
      return (int) abs.invokeExact(index);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  private static long resource() throws IOException {
    try (InputStream in = Chore.class.getResourceAsStream("Chore.class")) {
      return in.readAllBytes().length;
    }
  }

  private static long exceptions(int index) {
    try {
      return Integer.parseInt("x" + index);
    } catch (NumberFormatException e) {
      return -1;
    }
  }

  private static long serialisation(int index) throws IOException, ClassNotFoundException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(new ArrayList<>(List.of(index, "text", 0.5)));
    }
    return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))
        .readObject()
        .hashCode();
  }

  private static Chore.Step gzip() {
    byte[] data = new byte[4096];
    for (int i = 0; i < data.length; i++) {
      data[i] = (byte) (i * i % 61);
    }
    return _ -> {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
        out.write(data);
      }
      try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
        return in.readAllBytes().length;
      }
    };
  }
}
