package io.dogear.benchmarks.messaging;

import io.dogear.benchmarks.compare.Ratios;
import io.dogear.benchmarks.compare.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Collective writes and reads of a block-cyclic matrix of doubles, beside Open MPI's in C. */
public final class MatrixFileSuite {
  private static final double TARGET = 0.75;

  /** A matrix is dealt out to the ranks in square blocks of this order. */
  private record Layout(int ranks, int block) {
    String name() {
      return "ranks-" + ranks + "-block-" + block;
    }
  }

  private static final List<Layout> LAYOUTS =
      List.of(new Layout(2, 64), new Layout(4, 64), new Layout(2, 8));

  private MatrixFileSuite() {}

  /** Runs the layouts whose names match, with a matrix of this many MiB. */
  public static Ratios run(Sides sides, int rounds, String pattern, int mebibytes)
      throws IOException {
    Ratios ratios = new Ratios("Open MPI in C", "s");
    Path file = sides.work().resolve("matrix.dat");
    Files.deleteIfExists(file);
    String order = "" + (int) Math.ceil(Math.sqrt(mebibytes * (double) (1 << 20) / Double.BYTES));
    // The file journal is on, and no checkpoint falls due.
    List<String> options =
        List.of("--fresh", "--every", "never", "-J-Xmx" + (mebibytes + 256) + "m");
    for (Layout layout : LAYOUTS) {
      String[] arguments = {file.toString(), order, "" + layout.block()};
      for (int round = 0; round < rounds && Ratios.chosen(layout.name(), pattern); round++) {
        double[] peer = seconds(sides, sides.peer("matrix-file", layout.ranks(), arguments));
        double[] dogear =
            seconds(sides, sides.dogear(layout.ranks(), options, MatrixFileSide.class, arguments));
        ratios.add(layout.name() + " write", TARGET, peer[0], dogear[0]);
        ratios.add(layout.name() + " read", TARGET, peer[1], dogear[1]);
      }
    }
    sides.clearJob();
    return ratios;
  }

  private static double[] seconds(Sides sides, List<String> command) {
    String[] words = sides.run(command, 0).strip().split(" ", -1);
    return Arrays.stream(words).mapToDouble(Double::parseDouble).toArray();
  }
}
