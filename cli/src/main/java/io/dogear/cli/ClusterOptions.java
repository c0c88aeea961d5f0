package io.dogear.cli;

import io.dogear.cli.command.OptionTable;
import io.dogear.messaging.transport.foreign.LauncherEnvironment;
import io.dogear.recovery.launch.cluster.ClusterLauncher;
import io.dogear.recovery.launch.cluster.HostSlots;
import io.dogear.recovery.launch.cluster.LaunchCommand;
import io.dogear.recovery.scheduler.Allocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Where a job's ranks run, from the options and from any batch job around the command. */
final class ClusterOptions {
  private static final String LOCAL = "local";

  private @Nullable String launcher;
  private boolean noSharedMemory;
  private String library = System.getenv().getOrDefault(LauncherEnvironment.LIBRARY_VARIABLE, "");
  final @Nullable Allocation allocation = Allocation.of(System.getenv());

  void declare(OptionTable options) {
    options.text(
        "--launcher=CMD",
        given -> launcher = given,
        "The command that starts the ranks on several hosts: an mpirun or srun with its options, as one argument, such as 'mpirun --hostfile hosts'. With 'local', all ranks run on this host. Default: srun under Slurm, mpirun or 'flux run' in another scheduler's job on several hosts, and otherwise local.");
    options.flag(
        "--no-shm",
        given -> noSharedMemory = given,
        "Under a launcher, send messages through the site's MPI even between ranks on the same host, in place of shared memory.");
    options.text(
        "--mpi-library=FILE",
        given -> library = given,
        "The site's MPI library, such as libmpi.so.40. Default: $DOGEAR_MPI_LIBRARY, or the library that belongs to the launcher.");
  }

  /**
   * The launcher and its settings, or null for this host alone. Fills in the batch job's number of
   * ranks.
   */
  ClusterLauncher.@Nullable Site site(ProgramOptions program, Consumer<String> console)
      throws IOException {
    List<HostSlots> hosts = allocatedHosts(console);
    if (program.ranks == ProgramOptions.UNSET && allocation != null) {
      int tasks = allocation.tasks(hosts);
      program.ranks = tasks > 0 ? tasks : ProgramOptions.UNSET;
    }
    String command = launcher != null ? launcher : defaultLauncher(hosts, program.ranks);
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
    LaunchCommand parsed = parse(command, hosts, program).exporting(program.variableNames());
    return new ClusterLauncher.Site(
        parsed, file, !noSharedMemory, reachable(hosts, parsed, console));
  }

  private List<HostSlots> allocatedHosts(Consumer<String> console) {
    if (allocation == null) {
      return List.of();
    }
    try {
      return allocation.hosts();
    } catch (IOException e) {
      boolean staysHere = launcher == null && allocation.launcher(0) == null;
      console.accept(
          "warning: the hosts of this %s job are unknown%s: %s"
              .formatted(
                  allocation.scheduler(),
                  staysHere ? ", so all ranks run on this host" : "",
                  e.getMessage()));
      return List.of();
    }
  }

  private String defaultLauncher(List<HostSlots> hosts, int ranks) {
    int used = Math.min(hosts.size(), ranks);
    return Objects.requireNonNullElse(allocation == null ? null : allocation.launcher(used), LOCAL);
  }

  private LaunchCommand parse(String command, List<HostSlots> hosts, ProgramOptions program) {
    try {
      return LaunchCommand.parse(command);
    } catch (IllegalArgumentException e) {
      if (launcher != null || allocation == null) {
        throw program.misuse(String.valueOf(e.getMessage()));
      }
      throw program.misuse(
          "this %s job has %d hosts, but %s%nLoad your site's MPI, or name its launcher with --launcher. To run all ranks on this host, give --launcher local"
              .formatted(allocation.scheduler(), hosts.size(), e.getMessage()));
    }
  }

  /** Only srun can start ranks beyond the first component of a heterogeneous job. */
  private static List<HostSlots> reachable(
      List<HostSlots> hosts, LaunchCommand command, Consumer<String> console) {
    List<HostSlots> first = hosts.stream().filter(host -> host.component() == 0).toList();
    if (command.startsSchedulerTasks() || first.size() == hosts.size()) {
      return hosts;
    }
    console.accept(
        "warning: "
            + command
            + " uses only the first component of this heterogeneous job. Without --launcher, Dogear uses all components");
    return first;
  }
}
