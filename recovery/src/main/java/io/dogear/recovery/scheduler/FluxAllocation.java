package io.dogear.recovery.scheduler;

import io.dogear.recovery.launch.cluster.HostSlots;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A Flux instance, such as {@code flux batch} and {@code flux alloc} start for a job. */
record FluxAllocation(Map<String, String> environment, SchedulerCommands commands)
    implements Allocation {
  /** What {@code flux job timeleft} prints if there is no limit. */
  private static final String UNLIMITED = "4294967295";

  @Override
  public String scheduler() {
    return "Flux";
  }

  /** Flux never runs a job twice. */
  @Override
  public @Nullable String jobId() {
    return null;
  }

  @Override
  public boolean mayBeRequeued() {
    return false;
  }

  /**
   * An instance's hosts are not this command's to use if the command is itself a task of one of the
   * instance's jobs, or if the instance is the one that the site runs for all users.
   */
  @Override
  public List<HostSlots> hosts() throws IOException {
    if (environment.containsKey("FLUX_JOB_ID")
        || !commands.output("flux", "getattr", "security.owner").equals(user())) {
      return List.of();
    }
    String table =
        commands.output("flux", "resource", "list", "-s", "up", "-n", "-o", "{ncores} {nodelist}");
    List<HostSlots> hosts = new ArrayList<>();
    for (String line : table.lines().toList()) {
      String[] fields = line.strip().split("\\s+", 2);
      List<String> names = SchedulerText.hostList(fields.length == 2 ? fields[1] : "");
      int cores = SchedulerText.count(fields[0]);
      for (int host = 0; host < names.size(); host++) {
        hosts.add(new HostSlots(names.get(host), Math.ceilDiv(cores - host, names.size())));
      }
    }
    return SchedulerText.merged(hosts);
  }

  private static String user() throws IOException {
    return Files.getAttribute(Path.of("/proc/self"), "unix:uid").toString();
  }

  @Override
  public @Nullable String launcher(int hosts) {
    return hosts > 1 ? "flux run" : null;
  }

  @Override
  public @Nullable Duration timeLeft() throws IOException {
    String seconds = commands.output("flux", "job", "timeleft");
    return seconds.equals(UNLIMITED) ? null : SchedulerText.time(seconds);
  }
}
