package io.dogear.cli;

import io.dogear.messaging.transport.foreign.LauncherEnvironment;
import io.dogear.recovery.launch.cluster.ClusterLauncher;
import io.dogear.recovery.launch.cluster.LaunchCommand;
import io.dogear.recovery.launch.cluster.SlurmAllocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a job's ranks run, from the options and from any Slurm allocation around the command. */
final class ClusterOptions {
  private static final String LOCAL = "local";
  private static final Duration FIRST_RETRY = Duration.ofSeconds(2);
  private static final Duration LONGEST_RETRY = Duration.ofMinutes(1);

  @Option(
      names = "--launcher",
      paramLabel = "CMD",
      description =
          "The command that starts the ranks on several hosts: an mpirun or srun with its options, as one argument, such as 'mpirun --hostfile hosts'. With 'local', all ranks run on this host. Default: srun in a Slurm allocation, and otherwise local.")
  @Nullable String launcher;

  @Option(
      names = "--no-shm",
      description =
          "Under a launcher, send messages through the site's MPI even between ranks on the same host, in place of shared memory.")
  boolean noSharedMemory;

  @Option(
      names = "--mpi-library",
      paramLabel = "FILE",
      description =
          "The site's MPI library, such as libmpi.so.40. Default: $DOGEAR_MPI_LIBRARY, or the library that belongs to the launcher.")
  String library = System.getenv().getOrDefault(LauncherEnvironment.LIBRARY_VARIABLE, "");

  private final @Nullable SlurmAllocation allocation = SlurmAllocation.of(System.getenv());
  private boolean isTimeLimitUnknown;

  /** The launcher and its settings, or null for this host alone. Fills in Slurm's rank count. */
  ClusterLauncher.@Nullable Site site(ProgramOptions program) {
    if (program.ranks == ProgramOptions.UNSET && allocation != null) {
      program.ranks = allocation.tasks();
    }
    String command = launcher != null ? launcher : allocation != null ? "srun" : LOCAL;
    if (command.strip().equalsIgnoreCase(LOCAL)) {
      if (noSharedMemory) {
        throw program.misuse("--no-shm needs a native MPI: add --launcher mpirun");
      }
      return null;
    }
    program.maxRanks = ClusterLauncher.MAX_RANKS;
    String file = library.contains("/") ? Path.of(library).toAbsolutePath().toString() : library;
    if (Files.isDirectory(Path.of(file)) && !file.isEmpty()) {
      throw program.misuse("the MPI library must be a file such as libmpi.so, not " + file);
    }
    try {
      return new ClusterLauncher.Site(
          LaunchCommand.parse(command).exporting(program.variableNames()), file, !noSharedMemory);
    } catch (IllegalArgumentException e) {
      throw program.misuse(String.valueOf(e.getMessage()));
    }
  }

  /** The user's time limit or the allocation's, whichever comes first. */
  @Nullable Duration timeLimit(@Nullable Duration chosen, Consumer<String> console) {
    if (allocation != null && allocation.isHeterogeneous() && launcher == null) {
      console.accept("warning: the job uses only the first component of this heterogeneous job");
    }
    try {
      Duration left = allocation == null ? null : allocation.timeLeft();
      return left == null || (chosen != null && chosen.compareTo(left) < 0) ? chosen : left;
    } catch (IOException e) {
      console.accept(
          "warning: Slurm's time limit is unknown, and Dogear will ask again: " + e.getMessage());
      isTimeLimitUnknown = true;
      return chosen;
    }
  }

  /** If Slurm has not told the time that is left, asks in the background until it does. */
  void askForTimeLeft(Consumer<Duration> answer) {
    if (allocation != null && isTimeLimitUnknown) {
      Thread.ofPlatform().name("dogear-slurm").daemon().start(() -> ask(allocation, answer));
    }
  }

  private static void ask(SlurmAllocation allocation, Consumer<Duration> answer) {
    for (long pause = FIRST_RETRY.toNanos();
        ;
        pause = Math.min(2 * pause, LONGEST_RETRY.toNanos())) {
      LockSupport.parkNanos(pause);
      try {
        Duration left = allocation.timeLeft();
        if (left != null) {
          answer.accept(left);
        }
        return;
      } catch (IOException e) {
        // The controller may be busy for a long time.
      }
    }
  }
}
