package io.dogear.benchmarks.files;

import io.dogear.benchmarks.compare.Ratios;
import io.dogear.benchmarks.compare.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What work on files costs under Dogear while no checkpoint is due, against a bare JVM. */
public final class FileSuite {
  private static final int WARM_UPS = 8;

  private FileSuite() {}

  /** Runs the kinds of work whose names match, each in a JVM of its own on either side. */
  public static Ratios run(Sides sides, int rounds, String pattern) throws IOException {
    Ratios ratios = new Ratios("Bare JVM", "µs");
    for (int round = 0; round < rounds; round++) {
      for (FileWork work : FileWork.values()) {
        measure(sides, ratios, pattern, work.label(), work, WARM_UPS, false);
      }
      measure(sides, ratios, pattern, "create-first-2000", FileWork.CREATE, 0, false);
      measure(sides, ratios, pattern, "create-whole-job", FileWork.CREATE, WARM_UPS, true);
    }
    return ratios;
  }

  /**
   * Runs one case.
   *
   * @param whole whether to time each side from its start until its files are on the disk
   */
  private static void measure(
      Sides sides,
      Ratios ratios,
      String pattern,
      String label,
      FileWork work,
      int warmUps,
      boolean whole)
      throws IOException {
    if (!Ratios.chosen(label, pattern)) {
      return;
    }
    Path files =
        Path.of("").toAbsolutePath().relativize(sides.work().resolve("files").toAbsolutePath());
    List<String> remove = List.of("rm", "-rf", files.toString());
    sides.clearJob();
    sides.run(remove, 0);
    // Each side gets its own directory, as making files is slow just after many have been removed.
    String[] bare = {
      work.name(), Files.createDirectories(files.resolve("bare")).toString(), "" + warmUps
    };
    String[] ours = {
      work.name(), Files.createDirectories(files.resolve("ours")).toString(), "" + warmUps
    };
    List<String> peer = sides.bareJvm(List.of("-XX:+UseSerialGC"), FileWork.class, bare);
    List<String> job =
        sides.dogear(1, List.of("--every", "1h", "-J-XX:+UseSerialGC"), FileRank.class, ours);
    if (whole) {
      List<String> sync = List.of("sync", "--file-system", files.toString());
      sides.run(sync, 0);
      double toMicrosPerStep = 1e6 / (2 * warmUps * work.batch);
      ratios.add(
          label,
          work.target,
          (sides.seconds(peer, 0) + sides.seconds(sync, 0)) * toMicrosPerStep,
          sides.seconds(job, 0) * toMicrosPerStep);
    } else {
      ratios.add(
          label,
          work.target,
          Double.parseDouble(sides.run(peer, 0)),
          Double.parseDouble(sides.run(job, 0)));
    }
    sides.run(remove, 0);
  }
}
