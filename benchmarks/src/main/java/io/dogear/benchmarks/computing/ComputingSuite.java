package io.dogear.benchmarks.computing;

import io.dogear.benchmarks.compare.Ratios;
import io.dogear.benchmarks.compare.Sides;
import java.util.ArrayList;
import java.util.List;

/** What computing costs under Dogear while no checkpoint is due, against a bare JVM. */
public final class ComputingSuite {
  private static final double TARGET = 1.05;

  /** The collector and pages that Dogear picks on a small host, and a heap that never grows. */
  public static final List<String> JVM_OPTIONS =
      List.of(
          "-XX:+UseSerialGC",
          "-XX:+UseTransparentHugePages",
          "-Xlog:pagesize=off",
          "-Xms256m",
          "-Xmx256m");

  private record Timing(String checksum, double micros) {
    static Timing of(String output) {
      String[] words = output.strip().split(" ", 2);
      return new Timing(words[0], Double.parseDouble(words[1]));
    }
  }

  private ComputingSuite() {}

  /** The options for a job that has {@link #JVM_OPTIONS}, and takes no checkpoint. */
  public static List<String> jobOptions() {
    List<String> options = new ArrayList<>(List.of("--every", "1h"));
    JVM_OPTIONS.forEach(option -> options.add("-J" + option));
    return options;
  }

  /** Runs the kernels whose names match, each for this long in a JVM of its own on either side. */
  public static Ratios run(Sides sides, int rounds, String pattern, int millis) {
    Ratios ratios = new Ratios("Bare JVM", "µs");
    sides.clearJob();
    for (int round = 0; round < rounds; round++) {
      for (Kernel kernel : Kernel.values()) {
        if (!Ratios.chosen(kernel.label(), pattern)) {
          continue;
        }
        String[] arguments = {kernel.name(), "" + millis};
        Timing bare =
            Timing.of(sides.run(sides.bareJvm(JVM_OPTIONS, KernelTimer.class, arguments), 0));
        Timing dogear =
            Timing.of(sides.run(sides.dogear(1, jobOptions(), KernelRank.class, arguments), 0));
        if (!bare.checksum().equals(dogear.checksum())) {
          throw new IllegalStateException(kernel + " gave " + bare + " and " + dogear);
        }
        ratios.add(kernel.label(), TARGET, bare.micros(), dogear.micros());
      }
    }
    return ratios;
  }
}
