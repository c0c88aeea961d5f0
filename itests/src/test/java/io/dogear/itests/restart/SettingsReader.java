package io.dogear.itests.restart;

import io.dogear.ckpt.declared.DeclaredState;
import java.nio.charset.Charset;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;
import mpi.MPI;

/**
 * Prints its settings in each of three steps. With "copy", it lists them all as a library might.
 */
final class SettingsReader {
  private static final Map<String, String> ENVIRONMENT = System.getenv();

  private SettingsReader() {}

  public static void main(String[] args) throws Exception {
    String mode = MPI.Init(args)[0];
    DeclaredState state = mode.equals("declared") ? DeclaredState.open() : null;
    int[] step = {0};
    if (state != null) {
      step = state.shared("step", int[].class, step).get();
    }
    for (; step[0] < 3; step[0]++) {
      String depth =
          switch (mode) {
            case "copy" -> fromCopies();
            case "builder" -> new ProcessBuilder().environment().get("SOLVER_DEPTH");
            default -> ENVIRONMENT.get("SOLVER_DEPTH");
          };
      Long width = Long.getLong("width");
      if (state != null) {
        state.point();
      }
      System.out.printf(
          "%s %s %s %s %s %s %s \u00b5%n",
          width,
          System.getProperty("title"),
          depth,
          System.getenv("SLURM_JOB_NAME"),
          SettingsReader.class.desiredAssertionStatus(),
          Locale.getDefault(),
          Charset.defaultCharset());
      MPI.COMM_WORLD.barrier();
    }
    System.out.println(TimeZone.getDefault().getID());
    MPI.Finalize();
  }

  private static String fromCopies() {
    Properties copy = new Properties();
    copy.putAll(System.getProperties());
    if (copy.containsKey("height") || copy.containsValue("added")) {
      throw new IllegalStateException("a property has appeared");
    }
    return new HashMap<>(System.getenv()).get("SOLVER_DEPTH");
  }
}
