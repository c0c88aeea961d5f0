package io.dogear.recovery.launch.cluster;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The {@code srun} command for a heterogeneous Slurm job. A plain {@code srun} would use only the
 * first component, so the command has a section for each component, with colons between them.
 *
 * @param allocated the hosts of all components
 */
record HeterogeneousStep(LaunchCommand srun, List<HostSlots> allocated) {
  /** Whether the launcher can use several components, and the user has not chosen among them. */
  static boolean isNeeded(LaunchCommand command, List<HostSlots> allocated) {
    return command.kind == LauncherKind.SRUN
        && allocated.stream().anyMatch(host -> host.component() > 0)
        && !command.hasOption(Set.of("het-group"));
  }

  /** As {@link LaunchCommand#running}. */
  List<String> running(List<String> task, int ranks, @Nullable List<String> hosts) {
    List<HostSlots> usable =
        hosts == null
            ? allocated
            : allocated.stream()
                .filter(host -> hosts.contains(host.name()))
                .map(host -> host.withSlots(1))
                .toList();
    Map<Integer, List<HostSlots>> components =
        HostSlots.deal(ranks, usable).stream()
            .collect(
                Collectors.groupingBy(HostSlots::component, TreeMap::new, Collectors.toList()));
    List<String> command = new ArrayList<>();
    components.forEach(
        (component, used) -> {
          List<String> names = hosts == null ? null : used.stream().map(HostSlots::name).toList();
          List<String> section =
              srun.with(List.of("--het-group=" + component))
                  .running(task, HostSlots.total(used), names);
          command.add(command.isEmpty() ? section.getFirst() : ":");
          command.addAll(section.subList(1, section.size()));
        });
    return command;
  }
}
