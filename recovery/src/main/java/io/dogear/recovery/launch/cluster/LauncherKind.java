package io.dogear.recovery.launch.cluster;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** What differs between the launchers. */
enum LauncherKind {
  /** Open MPI's mpirun. */
  OPEN_MPI("OMPI_COMM_WORLD_RANK"),
  /** The mpirun of MPICH and of MVAPICH. */
  HYDRA("PMI_RANK"),
  /** Intel MPI's mpirun, which was made from Hydra. */
  INTEL("PMI_RANK"),
  /** The mpiexec of HPE Cray's Parallel Application Launch Service. */
  PALS("PALS_RANKID"),
  /** Slurm's srun. */
  SRUN("SLURM_PROCID"),
  /** Flux's {@code flux run}. */
  FLUX("FLUX_TASK_RANK");

  /** The environment variable that gives a process its rank. */
  final String rankVariable;

  LauncherKind(String rankVariable) {
    this.rankVariable = rankVariable;
  }

  static LauncherKind of(String program) {
    if (Path.of(program).endsWith("srun")) {
      return SRUN;
    } else if (Path.of(program).endsWith("flux")) {
      return FLUX;
    } else if (Path.of(program).endsWith("mpirun_rsh")) {
      throw new IllegalArgumentException(
          "mpirun_rsh can't leave it to Dogear to end a job. Use the mpiexec of the same MVAPICH");
    }
    String version;
    try {
      version = String.valueOf(SiteCommand.output(List.of(program, "--version")));
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "the launcher " + program + " can't be run. Is it on the PATH?", e);
    }
    if (version.contains("Open MPI") || version.contains("OpenRTE")) {
      return OPEN_MPI;
    } else if (version.contains("HYDRA")) {
      return HYDRA;
    } else if (version.contains("Intel(R) MPI")) {
      return INTEL;
    } else if (version.matches("(?s)mpi(exec|run) version \\d.*")) {
      return PALS;
    }
    throw new IllegalArgumentException(
        program
            + " is neither srun nor, by its --version, the mpirun of Open MPI, MPICH, MVAPICH or Intel MPI, or Cray's mpiexec");
  }

  /** Whether the launcher is a scheduler's own command, which knows the batch job's hosts. */
  boolean isSchedulers() {
    return this == SRUN || this == FLUX;
  }

  /**
   * Options that have the launcher fill these slots of a batch job.
   *
   * @param overfull whether there are more ranks than the scheduler has given slots
   */
  List<String> spreadOver(List<HostSlots> hosts, boolean overfull) {
    String slots =
        hosts.stream()
            .map(host -> host.name() + ":" + host.slots())
            .collect(Collectors.joining(","));
    String names = hosts.stream().map(HostSlots::name).collect(Collectors.joining(","));
    int most = hosts.stream().mapToInt(HostSlots::slots).max().orElse(1);
    return switch (this) {
      case OPEN_MPI ->
          overfull ? List.of("--host", slots, "--oversubscribe") : List.of("--host", slots);
      case HYDRA -> List.of("-hosts", slots);
      case INTEL ->
          hosts.stream().allMatch(host -> host.slots() == most)
              ? List.of("-hosts", names, "-ppn", Integer.toString(most))
              : List.of("-hosts", hostOfEachRank(hosts), "-ppn", "1");
      case PALS -> List.of("--hosts", names, "--ppn", Integer.toString(most));
      case FLUX -> List.of("--nodes=" + hosts.size());
      case SRUN -> List.of();
    };
  }

  /** Whether the launcher ignores or rejects a count after a host's name. */
  boolean takesBareHosts() {
    return this == INTEL || this == PALS;
  }

  private static String hostOfEachRank(List<HostSlots> hosts) {
    return hosts.stream()
        .flatMap(host -> Collections.nCopies(host.slots(), host.name()).stream())
        .collect(Collectors.joining(","));
  }

  /** Options that leave it to the supervisor to end a job, and give rank 0 the input. */
  List<String> supervised() {
    return switch (this) {
      case OPEN_MPI -> List.of();
      case HYDRA, INTEL -> List.of("-disable-auto-cleanup");
      // PALS would copy the shell that runs the rank's script to each host.
      case PALS -> List.of("--no-abort-on-failure", "--no-transfer");
      case SRUN -> List.of("--kill-on-bad-exit=0", "--wait=0", "--input=0");
      case FLUX -> List.of("--setopt=exit-timeout=none");
    };
  }

  /** Adds the settings that the launcher should have, unless the user has made them. */
  void addDefaults(Map<String, String> environment) {
    if (this == OPEN_MPI) {
      // Open MPI would bind all a JVM's threads to one core, and end the job when a rank exits
      // early.
      environment.putIfAbsent("OMPI_MCA_hwloc_base_binding_policy", "none");
      environment.putIfAbsent("PRTE_MCA_hwloc_default_binding_policy", "none");
      environment.putIfAbsent("OMPI_MCA_orte_allowed_exit_without_sync", "1");
      environment.putIfAbsent("PRTE_MCA_prte_allowed_exit_without_sync", "1");
    } else if (this == INTEL) {
      // Intel MPI would bind ranks to cores too.
      if (environment.keySet().stream().noneMatch(name -> name.startsWith("I_MPI_PIN"))) {
        environment.put("I_MPI_PIN", "off");
      }
    } else if (this == SRUN) {
      // Some releases do not pass sbatch's --cpus-per-task on.
      environment.computeIfAbsent(
          "SRUN_CPUS_PER_TASK", _ -> environment.get("SLURM_CPUS_PER_TASK"));
      if (environment.containsKey("SLURM_STEP_ID")) {
        // srun would wait for ever for the cores of the shell that it was typed in.
        environment.putIfAbsent("SLURM_OVERLAP", "1");
      }
    }
  }

  /** Options that spread ranks evenly over these hosts, even if they then outnumber the cores. */
  List<String> placeOn(List<String> hosts, int ranks) {
    List<String> used = hosts.subList(0, Math.min(hosts.size(), ranks));
    StringJoiner slots = new StringJoiner(",");
    List<HostSlots> counts = new ArrayList<>();
    for (int host = 0; host < used.size(); host++) {
      int count = Math.ceilDiv(ranks - host, used.size());
      slots.add(used.get(host) + ":" + count);
      counts.add(new HostSlots(used.get(host), count));
    }
    List<String> options = new ArrayList<>();
    switch (this) {
      case OPEN_MPI ->
          options.addAll(
              List.of("--host", slots.toString(), "--oversubscribe", "--bind-to", "none"));
      case HYDRA -> options.addAll(List.of("-hosts", slots.toString()));
      case FLUX ->
          options.addAll(
              List.of("--requires=host:" + String.join(",", used), "--nodes=" + used.size()));
      case INTEL -> options.addAll(spreadOver(counts, true));
      case PALS -> {
        options.addAll(spreadOver(counts, true));
        options.addAll(List.of("--cpu-bind", "none"));
      }
      case SRUN ->
          options.addAll(
              List.of(
                  "--nodelist=" + String.join(",", used),
                  "--nodes=" + used.size(),
                  "--ntasks-per-node=" + Math.ceilDiv(ranks, used.size()),
                  "--overcommit",
                  "--overlap",
                  "--cpu-bind=none"));
    }
    return options;
  }
}
