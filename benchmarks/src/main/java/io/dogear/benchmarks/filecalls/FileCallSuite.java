package io.dogear.benchmarks.filecalls;

import io.dogear.benchmarks.compare.Ratios;
import io.dogear.benchmarks.compare.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Two ranks make one kind of MPI-IO call again and again, on a file in the page cache. */
public final class FileCallSuite {
  /** Each kind of write comes before its read, which so finds the file long enough. */
  private static final List<String> CALLS =
      List.of("writeAt", "readAt", "writeAtAll", "readAtAll", "writeShared", "writeOrdered");

  private static final List<String> BYTES_AND_REPEATS = List.of("80:15000", "100000:500");

  private FileCallSuite() {}

  /** Runs all cases, and shows those whose names match. */
  public static Ratios run(Sides sides, int rounds, String pattern) throws IOException {
    Path file = sides.work().resolve("calls.dat");
    List<String> words = new ArrayList<>(List.of(file.toString()));
    BYTES_AND_REPEATS.forEach(size -> CALLS.forEach(call -> words.add(call + ":" + size)));
    String[] arguments = words.toArray(String[]::new);
    Ratios ratios = new Ratios("C", "µs");
    for (int round = 0; round < rounds; round++) {
      sides.clearJob();
      double[] peer = times(sides, sides.peer("file-calls", 2, arguments), file);
      double[] ours =
          times(
              sides,
              sides.dogear(2, List.of("--every", "1h"), FileCallSide.class, arguments),
              file);
      for (int i = 0; i < peer.length; i++) {
        String name = arguments[i + 1].replaceAll(":(\\d+):.*", "-$1B");
        if (Ratios.chosen(name, pattern)) {
          ratios.add(name, Double.NaN, peer[i], ours[i]);
        }
      }
    }
    return ratios;
  }

  private static double[] times(Sides sides, List<String> command, Path file) throws IOException {
    double[] micros = sides.run(command, 0).lines().mapToDouble(Double::parseDouble).toArray();
    Files.delete(file);
    return micros;
  }
}
