package io.dogear.heaptests;

import io.dogear.image.adapter.Adapter;
import io.dogear.image.adapter.SingletonAdapter;
import io.dogear.image.heap.Heaps;
import io.dogear.image.jdk.statics.JdkSingletons;
import io.dogear.store.part.MemoryParts;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A JVM that saves every case or restores every case, and records what the rest of each gives. */
final class CaseRunner {
  static final String FAILED = "FAILED ";

  /** The JDK's XML tools hold the standard streams. */
  private static final Adapter STREAMS =
      new SingletonAdapter("stream", JdkSingletons.of(System.out, System.err));

  private CaseRunner() {}

  static List<HeapCase> cases() {
    return Stream.of(
            LanguageCases.all(),
            CollectionCases.all(),
            LibraryCases.all(),
            JdkModuleCases.all(),
            MemoryCases.all())
        .flatMap(List::stream)
        .toList();
  }

  /** Takes "save" or "restore", the file of heaps and the file of results. */
  public static void main(String[] args) throws Exception {
    Path heaps = Path.of(args[1]);
    store(args[0].equals("save") ? save(heaps) : restore(heaps), Path.of(args[2]));
  }

  private static Map<String, String> save(Path file) throws Exception {
    Map<String, Map<String, byte[]>> heaps = new TreeMap<>();
    Map<String, String> results = new TreeMap<>();
    for (HeapCase each : cases()) {
      results.put(
          each.name(),
          outcome(
              () -> {
                HeapCase.Rest rest = each.start().call();
                heaps.put(each.name(), new HashMap<>(Heaps.save(rest, STREAMS).contents()));
                return rest.run();
              }));
    }
    store(heaps, file);
    return results;
  }

  private static Map<String, String> restore(Path file) throws Exception {
    for (int i = 0; i < 1000; i++) {
      System.identityHashCode(new Object());
    }
    CollectionCases.MOVED.forEach(System::identityHashCode);
    Map<String, String> results = new TreeMap<>();
    Map<String, Map<String, byte[]>> heaps = load(file);
    // A real JVM reads one heap, before the program's classes are used.
    Map<String, byte[]> first = heaps.get("identity hashes");
    Heaps.restore(parts(first));
    heaps.forEach(
        (name, contents) ->
            results.put(
                name,
                outcome(
                    () -> {
                      // A restored heap can be saved again.
                      Object rest = Heaps.copy(Heaps.restore(parts(contents), STREAMS), STREAMS);
                      return ((HeapCase.Rest) rest).run();
                    })));
    return results;
  }

  private static MemoryParts parts(Map<String, byte[]> contents) {
    MemoryParts parts = new MemoryParts();
    parts.contents().putAll(contents);
    return parts;
  }

  private static String outcome(HeapCase.Rest work) {
    try {
      return String.valueOf(work.run());
    } catch (Throwable e) {
      StringWriter trace = new StringWriter();
      e.printStackTrace(new PrintWriter(trace));
      return FAILED + trace;
    }
  }

  private static void store(Object value, Path file) throws Exception {
    try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(file))) {
      out.writeObject(value);
    }
  }

  @SuppressWarnings("unchecked")
  static <V> Map<String, V> load(Path file) throws Exception {
    try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(file))) {
      return (Map<String, V>) in.readObject();
    }
  }
}
