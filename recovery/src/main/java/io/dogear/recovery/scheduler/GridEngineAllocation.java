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

/** A job of Grid Engine's. */
record GridEngineAllocation(Map<String, String> environment, SchedulerCommands commands)
    implements Allocation {
  private static final Pattern LIMIT =
      Pattern.compile("(?m)^hard[ _]resource_list:.*\\bh_rt=([^,\\s]+)");

  @Override
  public String scheduler() {
    return "Grid Engine";
  }

  @Override
  public String jobId() {
    return environment.getOrDefault("JOB_ID", "");
  }

  @Override
  public boolean mayBeRequeued() {
    return !environment.getOrDefault("RESTARTED", "0").equals("0");
  }

  /** Only a job with a parallel environment has a file of hosts. */
  @Override
  public List<HostSlots> hosts() throws IOException {
    String file = environment.get("PE_HOSTFILE");
    return file == null ? List.of() : SchedulerText.hostFile(Path.of(file));
  }

  /** The limit that the job has asked for. A queue's own limit is not shown with the job. */
  @Override
  public @Nullable Duration timeLeft() throws IOException {
    Matcher limit = LIMIT.matcher(commands.output("qstat", "-j", jobId()));
    if (!limit.find() || limit.group(1).equalsIgnoreCase("INFINITY")) {
      return null;
    }
    Path config = Path.of(environment.getOrDefault("SGE_JOB_SPOOL_DIR", ""), "config");
    return SchedulerText.time(limit.group(1)).minus(SchedulerText.age(config));
  }
}
