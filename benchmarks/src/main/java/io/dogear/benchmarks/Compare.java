package io.dogear.benchmarks;

import io.dogear.benchmarks.allocation.AllocationSuite;
import io.dogear.benchmarks.compare.Plot;
import io.dogear.benchmarks.compare.Ratios;
import io.dogear.benchmarks.compare.Route;
import io.dogear.benchmarks.compare.Sides;
import io.dogear.benchmarks.computing.ComputingSuite;
import io.dogear.benchmarks.declared.DeclaredSuite;
import io.dogear.benchmarks.filecalls.FileCallSuite;
import io.dogear.benchmarks.files.FileSuite;
import io.dogear.benchmarks.jobs.CheckpointSuite;
import io.dogear.benchmarks.jobs.JobSuite;
import io.dogear.benchmarks.jobs.LocalDiskSuite;
import io.dogear.benchmarks.messaging.MatrixFileSuite;
import io.dogear.benchmarks.messaging.MessagingSuite;
import io.dogear.benchmarks.objects.ObjectSuite;
import io.dogear.benchmarks.ordinary.OrdinarySuite;
import io.dogear.benchmarks.threads.ThreadSuite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code benchmarks/run}. */
@Command(
    name = "benchmarks/run",
    mixinStandardHelpOptions = true,
    description = "Runs Dogear and its peer in turn, and prints the ratios of their times.")
public final class Compare implements Callable<Integer> {
  private interface Suite {
    Ratios run(Sides sides) throws IOException, InterruptedException;
  }

  private final Map<String, Suite> known = suitesByName();

  @Parameters(paramLabel = "SUITE", description = "Default: ${DEFAULT-VALUE}.")
  private List<String> suites = List.copyOf(known.keySet());

  @Option(
      names = "--mib",
      description =
          "The data in a checkpoint. The matrix of mpi-io has a quarter. Default: ${DEFAULT-VALUE}.")
  private int mebibytes = 1024;

  @Option(names = "--rounds", description = "How often each side runs. Default: ${DEFAULT-VALUE}.")
  private int rounds = 3;

  @Option(
      names = "--millis",
      description =
          "How long a case of computing or objects runs, and the unit of time in threads."
              + " A case of ordinary runs for a quarter of that."
              + " Default: ${DEFAULT-VALUE}.")
  private int millis = 1100;

  @Option(names = "--only", paramLabel = "REGEX", description = "Only cases with such a name.")
  private String only = "";

  @Option(names = "--tcp", description = "Send both sides over Open MPI's TCP, on loopback.")
  private boolean tcp;

  @Option(
      names = "--native",
      description = "Send both sides over Open MPI's shared memory, in place of a fast network.")
  private boolean nativeMpi;

  @Option(
      names = "--bound",
      description =
          "Start Dogear's ranks with mpirun, each bound to a core as the C program's are.")
  private boolean bound;

  private Compare() {}

  /** Runs the command in the checkout that the property {@code dogear.root} names. */
  public static void main(String[] args) {
    System.exit(new CommandLine(new Compare()).execute(args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (tcp && nativeMpi) {
      System.err.println("Choose --tcp or --native, but not both.");
      return 2;
    }
    Route route = tcp ? Route.TCP : nativeMpi ? Route.NATIVE : Route.SHARED_MEMORY;
    Path root = Path.of(System.getProperty("dogear.root", "."));
    Sides sides =
        new Sides(
            root, Files.createDirectories(root.resolve("benchmarks/target/work")), route, bound);
    for (String typed : suites) {
      String suite = typed.toLowerCase(Locale.ROOT);
      if (!known.containsKey(suite)) {
        System.err.println(
            "There is no suite '" + typed + "'. Choose from " + known.keySet() + ".");
        return 2;
      }
      Ratios ratios = known.get(suite).run(sides);
      System.out.println("## " + suite + "\n\n" + ratios.table());
      if (suite.equals("sizes")) {
        plot(ratios, sides.work().resolve("sizes.svg"));
      }
    }
    return 0;
  }

  private Map<String, Suite> suitesByName() {
    Map<String, Suite> all = new LinkedHashMap<>();
    for (MessagingSuite suite : MessagingSuite.values()) {
      all.put(
          suite.name().toLowerCase(Locale.ROOT).replace('_', '-'),
          sides -> suite.run(sides, rounds, only));
    }
    all.put("mpi-io", sides -> MatrixFileSuite.run(sides, rounds, only, mebibytes / 4));
    all.put("file-calls", sides -> FileCallSuite.run(sides, rounds, only));
    all.put("objects", sides -> ObjectSuite.againstJdk(sides, rounds, only, millis));
    all.put("objects-fory", sides -> ObjectSuite.againstFory(sides, rounds, only, millis));
    all.put("checkpoints", sides -> CheckpointSuite.run(sides, rounds, only, mebibytes));
    all.put("local", sides -> LocalDiskSuite.run(sides, rounds, only, mebibytes));
    all.put("declared", sides -> DeclaredSuite.run(sides, rounds, only, mebibytes));
    all.put("jobs", sides -> JobSuite.run(sides, rounds, only));
    all.put("allocation", sides -> AllocationSuite.run(sides, rounds, only));
    all.put("computing", sides -> ComputingSuite.run(sides, rounds, only, millis));
    all.put("files", sides -> FileSuite.run(sides, rounds, only));
    all.put("ordinary", sides -> OrdinarySuite.run(sides, rounds, only, millis / 4));
    all.put("threads", sides -> ThreadSuite.run(sides, rounds, only, millis));
    return all;
  }

  private static void plot(Ratios ratios, Path file) throws IOException {
    SortedMap<Long, Double> bySize = new TreeMap<>();
    ratios
        .medians()
        .forEach((name, ratio) -> bySize.put(Long.valueOf(name.replace("bytes-", "")), ratio));
    Files.writeString(file, Plot.svg("Round trip: Dogear's time over Open MPI's in C", bySize));
    System.out.println("The plot is in " + file);
  }
}
