package io.dogear.recovery.launch.cluster;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The Slurm allocation that this process is in. */
public record SlurmAllocation(Map<String, String> environment) {
  private static final Pattern TASKS = Pattern.compile("(\\d+)(?:\\(x(\\d+)\\))?");
  private static final Pattern TIME = Pattern.compile("(?:(?:(\\d+)-)?(\\d+):)?(\\d+):(\\d+)");

  /** The allocation that an environment describes, if any. */
  public static @Nullable SlurmAllocation of(Map<String, String> environment) {
    return environment.containsKey("SLURM_JOB_ID")
            && environment.containsKey("SLURM_TASKS_PER_NODE")
        ? new SlurmAllocation(environment)
        : null;
  }

  /** The number of tasks that were asked for, or else that the nodes have room for. */
  public int tasks() {
    String asked = environment.get("SLURM_NTASKS");
    if (asked != null) {
      return Integer.parseInt(asked);
    }
    int tasks = 0;
    for (Matcher run = TASKS.matcher(environment.get("SLURM_TASKS_PER_NODE")); run.find(); ) {
      tasks += (int) (number(run, 1) * Math.max(1, number(run, 2)));
    }
    return tasks;
  }

  /**
   * The time until Slurm ends the allocation, or null if it never will.
   *
   * @throws IOException if Slurm does not say
   */
  public @Nullable Duration timeLeft() throws IOException {
    String job = "--jobs=" + environment.get("SLURM_JOB_ID");
    return timeLeft(
        () -> SiteCommand.output(List.of("squeue", "--noheader", "--format=%A %L", job)));
  }

  /** Lists job ids with the time that each has left, or gives null if it fails. */
  interface Squeue {
    @Nullable String list() throws IOException;
  }

  @Nullable Duration timeLeft(Squeue squeue) throws IOException {
    try {
      return findTimeLeft(squeue.list());
    } catch (IOException e) {
      // Slurm sets this since release 23.02, and does not update it if the limit is changed.
      String end = environment.getOrDefault("SLURM_JOB_END_TIME", "");
      if (!end.matches("\\d{1,12}")) {
        throw e;
      }
      return Duration.between(Instant.now(), Instant.ofEpochSecond(Long.parseLong(end)));
    }
  }

  /** Whether the allocation has further components, which a plain {@code srun} leaves idle. */
  public boolean isHeterogeneous() {
    return !environment.getOrDefault("SLURM_HET_SIZE", "1").equals("1");
  }

  private @Nullable Duration findTimeLeft(@Nullable String left) throws IOException {
    // One job of an array has the id that also stands for them all.
    for (String line : left == null ? List.<String>of() : left.lines().toList()) {
      List<String> words = ShellWords.split(line);
      if (words.size() == 2 && words.getFirst().equals(environment.get("SLURM_JOB_ID"))) {
        return parseTime(words.getLast());
      }
    }
    throw new IOException("squeue did not list the job");
  }

  static @Nullable Duration parseTime(String text) throws IOException {
    Matcher time = TIME.matcher(text);
    if (time.matches()) {
      return Duration.ofDays(number(time, 1))
          .plusHours(number(time, 2))
          .plusMinutes(number(time, 3))
          .plusSeconds(number(time, 4));
    } else if (text.equals("UNLIMITED") || text.equals("NOT_SET")) {
      return null;
    }
    throw new IOException("squeue gave the time left as " + text);
  }

  /** The names of the nodes; none if Slurm does not say. */
  List<String> nodes() throws IOException {
    String list = environment.getOrDefault("SLURM_JOB_NODELIST", "");
    String names = SiteCommand.output(List.of("scontrol", "show", "hostnames", list));
    return names == null ? List.of() : names.lines().toList();
  }

  private static long number(Matcher matcher, int group) {
    return matcher.group(group) == null ? 0 : Long.parseLong(matcher.group(group));
  }
}
