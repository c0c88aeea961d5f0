package io.dogear.recovery.scheduler;

import io.dogear.recovery.launch.cluster.HostSlots;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A job of Slurm's. */
record SlurmAllocation(Map<String, String> environment, SchedulerCommands commands)
    implements Allocation {
  private static final Pattern TASKS = Pattern.compile("(\\d+)(?:\\(x(\\d+)\\))?");

  @Override
  public String scheduler() {
    return "Slurm";
  }

  @Override
  public String jobId() {
    return variable("SLURM_JOB_ID");
  }

  @Override
  public boolean mayBeRequeued() {
    return !environment.getOrDefault("SLURM_RESTART_COUNT", "0").equals("0");
  }

  @Override
  public List<HostSlots> hosts() throws IOException {
    List<HostSlots> hosts = new ArrayList<>();
    for (int component = 0; component < components(); component++) {
      List<String> names = SchedulerText.hostList(variable("SLURM_JOB_NODELIST", component));
      List<Integer> slots = tasksPerNode(component);
      // Inside a step, the counts are only those of the step's nodes.
      for (int node = 0; node < names.size(); node++) {
        int count = slots.get(Math.min(node, slots.size() - 1));
        hosts.add(new HostSlots(names.get(node), Math.max(1, count), component));
      }
    }
    return hosts;
  }

  private int components() throws IOException {
    return SchedulerText.count(environment.getOrDefault("SLURM_HET_SIZE", "1"));
  }

  /** Expands a list such as {@code 2(x3),1}. */
  private List<Integer> tasksPerNode(int component) throws IOException {
    List<Integer> tasks = new ArrayList<>();
    for (Matcher run = TASKS.matcher(variable("SLURM_TASKS_PER_NODE", component)); run.find(); ) {
      int nodes = run.group(2) == null ? 1 : SchedulerText.count(run.group(2));
      tasks.addAll(Collections.nCopies(nodes, SchedulerText.count(run.group(1))));
    }
    if (tasks.isEmpty()) {
      throw new IOException("SLURM_TASKS_PER_NODE gives no number of tasks");
    }
    return tasks;
  }

  /** The tasks that were asked for, or else that the nodes have room for. */
  @Override
  public int tasks(List<HostSlots> hosts) throws IOException {
    if (components() > 1) {
      return HostSlots.total(hosts);
    }
    return environment.containsKey("SLURM_NTASKS")
        ? SchedulerText.count(variable("SLURM_NTASKS"))
        : tasksPerNode(0).stream().mapToInt(Integer::intValue).sum();
  }

  @Override
  public String launcher(int hosts) {
    return "srun";
  }

  /** Slurm sets the variable since release 23.02. */
  @Override
  public @Nullable Duration timeLeftByEnvironment() {
    String end = variable("SLURM_JOB_END_TIME");
    return end.matches("\\d{1,10}")
        ? Duration.between(Instant.now(), Instant.ofEpochSecond(Long.parseLong(end)))
        : null;
  }

  @Override
  public @Nullable Duration timeLeft() throws IOException {
    String listed = commands.output("squeue", "--noheader", "--format=%A %L", "--jobs=" + jobId());
    // One job of an array has the id that also stands for them all.
    for (String line : listed.lines().toList()) {
      String[] words = line.strip().split("\\s+", -1);
      if (words.length == 2 && words[0].equals(jobId())) {
        return words[1].matches("UNLIMITED|NOT_SET") ? null : SchedulerText.time(words[1]);
      }
    }
    throw new IOException("squeue did not list the job");
  }

  /** Slurm sends a warning of preemption, and by default every other signal, only to job steps. */
  @Override
  public @Nullable ProcessBuilder amongSignalledTasks(List<String> task) {
    // The shell of salloc has a step's id too, a very large one, but gets no signals.
    boolean isInStep = variable("SLURM_STEP_ID").matches("\\d{1,9}");
    if (isInStep || variable("SLURM_JOB_NODELIST").isEmpty()) {
      return null;
    }
    List<String> command =
        new ArrayList<>(List.of("setsid", "srun", "--job-name=dogear-signals", "--mpi=none"));
    command.addAll(List.of("--nodes=1", "--ntasks=1", "--mem=0", "--gres=none"));
    if (environment.containsKey("SLURMD_NODENAME")) {
      command.add("--nodelist=" + variable("SLURMD_NODENAME"));
    }
    command.addAll(task);
    ProcessBuilder builder = new ProcessBuilder(command);
    // Slurm's other variables shape the ranks' step, and may not suit a step of one task.
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.matches("(SRUN|SLURM)_(?!JOB_?ID$|CONF|JWT$|.*CLUSTER).*"));
    // Unlike the option --overlap, the variable is harmless before release 20.11.
    builder.environment().put("SLURM_OVERLAP", "1");
    return builder;
  }

  private String variable(String name, int component) throws IOException {
    return variable(components() > 1 ? name + "_HET_GROUP_" + component : name);
  }

  private String variable(String name) {
    return environment.getOrDefault(name, "");
  }
}
