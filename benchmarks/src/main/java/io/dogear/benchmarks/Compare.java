package io.dogear.benchmarks;

import io.dogear.benchmarks.compare.Plot;
import io.dogear.benchmarks.compare.Ratios;
import io.dogear.benchmarks.compare.Sides;
import io.dogear.benchmarks.computing.ComputingSuite;
import io.dogear.benchmarks.declared.DeclaredSuite;
import io.dogear.benchmarks.files.FileSuite;
import io.dogear.benchmarks.jobs.CheckpointSuite;
import io.dogear.benchmarks.jobs.JobSuite;
import io.dogear.benchmarks.jobs.LocalDiskSuite;
import io.dogear.benchmarks.messaging.MatrixFileSuite;
import io.dogear.benchmarks.messaging.MessagingSuite;
import io.dogear.benchmarks.threads.ThreadSuite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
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
  private static final List<String> ALL =
      Stream.concat(
              Stream.of(MessagingSuite.values())
                  .map(suite -> suite.name().toLowerCase(Locale.ROOT)),
              Stream.of("mpi-io", "checkpoints", "local", "declared", "jobs", "computing", "files", "threads"))
          .toList();

  private static final List<String> WITHOUT_OPEN_MPI =
      List.of("checkpoints", "declared", "computing", "files", "threads");

  @Parameters(paramLabel = "SUITE", description = "Default: ${DEFAULT-VALUE}.")
  private List<String> suites = ALL;

  @Option(
      names = "--mib",
      description =
          "The data in a checkpoint. The matrix of files has a quarter. Default: ${DEFAULT-VALUE}.")
  private int mebibytes = 1024;

  @Option(names = "--rounds", description = "How often each side runs. Default: ${DEFAULT-VALUE}.")
  private int rounds = 3;

  @Option(
      names = "--millis",
      description =
          "How long a kernel of computing runs, and the unit of time in threads."
              + " Default: ${DEFAULT-VALUE}.")
  private int millis = 1100;

  @Option(names = "--only", paramLabel = "REGEX", description = "Only cases with such a name.")
  private String only = "";

  @Option(names = "--tcp", description = "Send both sides over Open MPI's TCP, on loopback.")
  private boolean tcp;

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
    Path root = Path.of(System.getProperty("dogear.root", "."));
    Sides sides =
        new Sides(
            root, Files.createDirectories(root.resolve("benchmarks/target/work")), tcp, bound);
    if (!WITHOUT_OPEN_MPI.containsAll(suites)) {
      sides.build("peer");
    }
    for (String typed : suites) {
      String suite = typed.toLowerCase(Locale.ROOT);
      if (!ALL.contains(suite)) {
        System.err.println("There is no suite '" + typed + "'. Choose from " + ALL + ".");
        return 2;
      }
      Ratios ratios =
          switch (suite) {
            case "checkpoints" -> CheckpointSuite.run(sides, rounds, only, mebibytes);
            case "local" -> LocalDiskSuite.run(sides, rounds, only, mebibytes);
            case "declared" -> DeclaredSuite.run(sides, rounds, only, mebibytes);
            case "mpi-io" -> MatrixFileSuite.run(sides, rounds, only, mebibytes / 4);
            case "jobs" -> JobSuite.run(sides, rounds, only);
            case "computing" -> ComputingSuite.run(sides, rounds, only, millis);
            case "files" -> FileSuite.run(sides, rounds, only);
            case "threads" -> ThreadSuite.run(sides, rounds, only, millis);
            default ->
                MessagingSuite.valueOf(suite.toUpperCase(Locale.ROOT)).run(sides, rounds, only);
          };
      System.out.println("## " + suite + "\n\n" + ratios.table());
      if (suite.equals("sizes")) {
        plot(ratios, sides.work().resolve("sizes.svg"));
      }
    }
    return 0;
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
