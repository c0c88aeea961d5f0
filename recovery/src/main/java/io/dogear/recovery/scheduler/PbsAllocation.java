package io.dogear.recovery.scheduler;

import io.dogear.recovery.launch.cluster.HostSlots;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A job of OpenPBS, PBS Professional or TORQUE. */
record PbsAllocation(Map<String, String> environment, SchedulerCommands commands)
    implements Allocation {
  @Override
  public String scheduler() {
    return "PBS";
  }

  @Override
  public String jobId() {
    return environment.getOrDefault("PBS_JOBID", "");
  }

  /** PBS reruns a batch job under its old id, and sets no variable that says so. */
  @Override
  public boolean mayBeRequeued() {
    return !"PBS_INTERACTIVE".equals(environment.get("PBS_ENVIRONMENT"));
  }

  @Override
  public List<HostSlots> hosts() throws IOException {
    return SchedulerText.hostFile(nodeFile());
  }

  @Override
  public @Nullable Duration timeLeft() throws IOException {
    String job;
    try {
      job = commands.output("qstat", "-f", jobId());
    } catch (IOException e) {
      // Only TORQUE sets this.
      String limit = environment.get("PBS_WALLTIME");
      if (limit == null) {
        throw e;
      }
      return SchedulerText.time(limit).minus(SchedulerText.age(nodeFile()));
    }
    if (attribute(job, "job_state") == null) {
      throw new IOException("qstat did not list the job");
    }
    String limit = attribute(job, "Resource_List.walltime");
    if (limit == null) {
      return null;
    }
    // The server hears of the time used only every few minutes.
    Duration reported =
        SchedulerText.time(
            Objects.requireNonNullElse(attribute(job, "resources_used.walltime"), "0"));
    return SchedulerText.time(limit)
        .minus(Collections.max(List.of(reported, SchedulerText.age(nodeFile()))));
  }

  private Path nodeFile() {
    return Path.of(environment.getOrDefault("PBS_NODEFILE", ""));
  }

  private static @Nullable String attribute(String job, String name) {
    Matcher line = Pattern.compile("(?m)^ +" + Pattern.quote(name) + " = (\\S+)").matcher(job);
    return line.find() ? line.group(1) : null;
  }
}
