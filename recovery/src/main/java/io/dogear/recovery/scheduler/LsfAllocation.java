package io.dogear.recovery.scheduler;

import io.dogear.recovery.launch.cluster.HostSlots;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A job of LSF's. */
record LsfAllocation(Map<String, String> environment, SchedulerCommands commands)
    implements Allocation {
  /** Hours and minutes until the run limit. With an E in place of L or X, they are an estimate. */
  private static final Pattern UNTIL_LIMIT = Pattern.compile("(\\d+:\\d+) [LX]");

  private static final Pattern NUMBER = Pattern.compile("^\\d{1,9}(\\.\\d+)?");

  @Override
  public String scheduler() {
    return "LSF";
  }

  @Override
  public String jobId() {
    String index = environment.getOrDefault("LSB_JOBINDEX", "0");
    return environment.get("LSB_JOBID") + (index.equals("0") ? "" : "[" + index + "]");
  }

  /** LSF requeues a batch job under its old id, and does not always say so. */
  @Override
  public boolean mayBeRequeued() {
    return !"Y".equals(environment.get("LSB_INTERACTIVE"));
  }

  @Override
  public List<HostSlots> hosts() throws IOException {
    String pairs = environment.getOrDefault("LSB_MCPU_HOSTS", "").strip();
    String file = environment.get("LSB_DJOB_HOSTFILE");
    if (pairs.isEmpty() && file != null) {
      return SchedulerText.hostFile(Path.of(file));
    }
    String[] words = pairs.split("\\s+", -1);
    if (words.length % 2 != 0) {
      throw new IOException("LSB_MCPU_HOSTS is not a list of hosts and counts: '" + pairs + "'");
    }
    List<HostSlots> hosts = new ArrayList<>();
    for (int at = 0; at < words.length; at += 2) {
      hosts.add(new HostSlots(words[at], SchedulerText.count(words[at + 1])));
    }
    return SchedulerText.merged(hosts);
  }

  @Override
  public @Nullable Duration timeLeft() throws IOException {
    String format = "time_left runtimelimit run_time delimiter='|'";
    String[] fields = commands.output("bjobs", "-noheader", "-o", format, jobId()).split("\\|", -1);
    if (fields.length != 3) {
      throw new IOException("bjobs did not list the job");
    }
    Matcher untilLimit = UNTIL_LIMIT.matcher(fields[0].strip());
    if (untilLimit.matches()) {
      return SchedulerText.time(untilLimit.group(1) + ":0");
    } else if (fields[1].strip().equals("-")) {
      return null;
    }
    double limitMinutes = numberIn(fields[1]);
    return Duration.ofSeconds((long) (60 * limitMinutes - numberIn(fields[2])));
  }

  /** The number that starts a field such as {@code 720.0/hostA} or {@code 35 second(s)}. */
  private static double numberIn(String field) throws IOException {
    Matcher number = NUMBER.matcher(field.strip());
    if (!number.find()) {
      throw new IOException("bjobs gave a time as '" + field + "'");
    }
    return Double.parseDouble(number.group());
  }
}
