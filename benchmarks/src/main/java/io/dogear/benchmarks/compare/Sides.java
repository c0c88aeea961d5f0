package io.dogear.benchmarks.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.cache.Cache;
import com.google.common.util.concurrent.internal.InternalFutureFailureAccess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.fory.Fory;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * The commands that start each side.
 *
 * @param root the checkout
 * @param work a directory for what the benchmarks make, on the disk that is to be measured
 * @param bound whether mpirun binds each of Dogear's ranks to a core, if there are enough cores
 */
public record Sides(Path root, Path work, Route route, boolean bound) {
  /** A class from each jar that the computing kernels use. */
  private static final List<Class<?>> LIBRARIES =
      List.of(DMatrixRMaj.class, CommonOps_DDRM.class, RealMatrix.class);

  /** The same for Apache Fory, which needs Guava. */
  private static final List<Class<?>> FORY =
      List.of(Fory.class, Cache.class, InternalFutureFailureAccess.class);

  private void build(String program) {
    Path source = root.resolve("benchmarks/src/main/c/" + program + ".c");
    run(
        List.of("mpicc.openmpi", "-O2", source.toString(), "-o", work.resolve(program).toString()),
        0);
  }

  /** The C program {@code peer} under Open MPI. */
  public List<String> peer(int ranks, String... arguments) {
    return peer("peer", ranks, arguments);
  }

  /** A C program, newly compiled, under Open MPI. */
  public List<String> peer(String program, int ranks, String... arguments) {
    build(program);
    List<String> command = mpirun(ranks);
    command.addAll(List.of("-np", "" + ranks, work.resolve(program).toString()));
    command.addAll(List.of(arguments));
    return command;
  }

  private List<String> mpirun(int ranks) {
    String line = "mpirun.openmpi --allow-run-as-root --mca oob_tcp_if_include lo --mca pml ob1";
    line +=
        route == Route.TCP
            ? " --mca btl self,tcp --mca btl_tcp_if_include lo"
            : " --mca btl self,vader";
    if (ranks > Runtime.getRuntime().availableProcessors()) {
      line += " --oversubscribe --bind-to none --mca mpi_yield_when_idle 1";
    } else if (bound) {
      line += " --bind-to core";
    }
    return new ArrayList<>(List.of(line.split(" ", -1)));
  }

  /** {@code dogear run} of a class of this module or the examples, in the job directory. */
  public List<String> dogear(int ranks, List<String> options, Class<?> main, String... arguments) {
    List<String> command = dogear("run", "-n", "" + ranks, "--dir", job().toString());
    if (route != Route.SHARED_MEMORY) {
      command.add("--no-shm");
    }
    if (route != Route.SHARED_MEMORY || bound) {
      command.addAll(List.of("--launcher", String.join(" ", mpirun(ranks))));
    }
    command.addAll(options);
    command.addAll(program(main, arguments));
    return command;
  }

  /** The {@code dogear} command. */
  public List<String> dogear(String... arguments) {
    List<String> command = new ArrayList<>(List.of(root.resolve("bin/dogear").toString()));
    command.addAll(List.of(arguments));
    return command;
  }

  /** A class of this module on the same JDK, without Dogear. */
  public List<String> bareJvm(List<String> options, Class<?> main, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options);
    command.addAll(program(main, arguments));
    return command;
  }

  private static List<String> program(Class<?> main, String... arguments) {
    // Every job checks the jars on its class path, so only those that need the libraries get them.
    String suite = main.getPackageName().replaceAll(".*\\.", "");
    List<Class<?>> libraries =
        switch (suite) {
          case "computing", "ordinary", "threads" -> LIBRARIES;
          case "objects" -> FORY;
          default -> List.of();
        };
    String classPath =
        Stream.concat(Stream.of(main), libraries.stream())
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation().getPath())
            .collect(Collectors.joining(":"));
    return Stream.concat(Stream.of("-cp", classPath, main.getName()), Stream.of(arguments))
        .toList();
  }

  /** The job directory. */
  public Path job() {
    return work.resolve("job");
  }

  /** Removes the job directory. */
  public void clearJob() {
    run(List.of("rm", "-rf", job().toString()), 0);
  }

  /** How long {@link #run} takes. */
  public double seconds(List<String> command, int exitCode) {
    long start = System.nanoTime();
    run(command, exitCode);
    return (System.nanoTime() - start) / 1e9;
  }

  /** The file that takes the standard error of the latest command. */
  public Path errors() {
    return work.resolve("errors.txt");
  }

  /** Starts a command with no input. */
  public Process start(List<String> command) throws IOException {
    Process process = new ProcessBuilder(command).redirectError(errors().toFile()).start();
    process.getOutputStream().close();
    return process;
  }

  /** Runs a command, which must end with this code, and gives its standard output. */
  public String run(List<String> command, int exitCode) {
    try {
      Process process = start(command);
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.onExit().join().exitValue() != exitCode) {
        throw new IllegalStateException(command + " failed; see " + errors());
      }
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
