package io.dogear.recovery.scheduler;

import io.dogear.recovery.launch.cluster.HostSlots;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A job of OpenPBS, PBS Professional or TORQUE. */
record PbsAllocation(Map<String, String> environment, SchedulerCommands commands)
    implements Allocation {
  /** How long the server may take to hear of the time that a job has used. */
  private static final Duration LONGEST_DELAY = Duration.ofMinutes(5);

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
    String job = commands.output("qstat", "-f", jobId());
    if (attribute(job, "job_state") == null) {
      throw new IOException("qstat did not list the job");
    }
    String limit = attribute(job, "Resource_List.walltime");
    if (limit == null) {
      return null;
    }
    long used = SchedulerText.age(nodeFile()).toSeconds();
    String reported = attribute(job, "resources_used.walltime");
    if (reported != null) {
      // The server's count is a little late, and the job's age includes any suspension.
      long least = SchedulerText.time(reported).toSeconds();
      used = Math.clamp(used, least, least + LONGEST_DELAY.toSeconds());
    }
    return SchedulerText.time(limit).minusSeconds(used);
  }

  /** Only TORQUE sets the variable. */
  @Override
  public @Nullable Duration timeLeftByEnvironment() {
    String seconds = environment.getOrDefault("PBS_WALLTIME", "");
    return seconds.matches("\\d{1,9}")
        ? Duration.ofSeconds(Long.parseLong(seconds)).minus(SchedulerText.age(nodeFile()))
        : null;
  }

  private Path nodeFile() {
    return Path.of(environment.getOrDefault("PBS_NODEFILE", ""));
  }

  private static @Nullable String attribute(String job, String name) {
    Matcher line = Pattern.compile("(?m)^ +" + Pattern.quote(name) + " = (\\S+)").matcher(job);
    return line.find() ? line.group(1) : null;
  }
}
