package io.dogear.recovery.scheduler;

import io.dogear.recovery.launch.cluster.HostSlots;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the forms in which schedulers write hosts, counts and times. */
final class SchedulerText {
  private static final Pattern TIME =
      Pattern.compile("(?:(?:(?:(\\d{1,9})-)?(\\d{1,9}):)?(\\d{1,9}):)?(\\d{1,12})(?:\\.\\d*)?");

  /** A name, in which commas may stand between brackets. */
  private static final Pattern NAME = Pattern.compile("(?:[^,\\[]|\\[[^]]*])+");

  private static final Pattern RANGES = Pattern.compile("\\[([^]]*)]");

  private SchedulerText() {}

  /** Reads {@code [[[DAYS-]HOURS:]MINUTES:]SECONDS}. */
  static Duration time(String text) throws IOException {
    Matcher time = TIME.matcher(text);
    if (!time.matches()) {
      throw new IOException("'" + text + "' is not a time");
    }
    return Duration.ofDays(field(time, 1))
        .plusHours(field(time, 2))
        .plusMinutes(field(time, 3))
        .plusSeconds(field(time, 4));
  }

  private static long field(Matcher time, int group) {
    return time.group(group) == null ? 0 : Long.parseLong(time.group(group));
  }

  /** Reads a number that is not negative. */
  static int count(String text) throws IOException {
    if (!text.matches("\\d{1,9}")) {
      throw new IOException("'" + text + "' is not a number");
    }
    return Integer.parseInt(text);
  }

  /** Expands a host list of Slurm's or Flux's, such as {@code rack[1-2]n[08-10,15],login}. */
  static List<String> hostList(String text) throws IOException {
    List<String> hosts = new ArrayList<>();
    for (Matcher name = NAME.matcher(text); name.find(); ) {
      expand(name.group(), hosts);
    }
    return hosts;
  }

  private static void expand(String name, List<String> hosts) throws IOException {
    Matcher ranges = RANGES.matcher(name);
    if (!ranges.find()) {
      hosts.add(name);
      return;
    }
    for (String range : ranges.group(1).split(",", -1)) {
      String[] ends = range.split("-", 2);
      int last = count(ends[ends.length - 1]);
      for (int number = count(ends[0]); number <= last; number++) {
        String digits = Integer.toString(number);
        String padded = "0".repeat(Math.max(0, ends[0].length() - digits.length())) + digits;
        expand(name.substring(0, ranges.start()) + padded + name.substring(ranges.end()), hosts);
      }
    }
  }

  /** Reads a file in which each line names a host, and gives it one slot or says how many. */
  static List<HostSlots> hostFile(Path file) throws IOException {
    List<HostSlots> hosts = new ArrayList<>();
    try {
      for (String line : Files.readAllLines(file)) {
        String[] words = line.strip().split("\\s+", -1);
        if (!line.isBlank()) {
          hosts.add(new HostSlots(words[0], words.length > 1 ? count(words[1]) : 1));
        }
      }
    } catch (IOException e) {
      throw new IOException("the list of hosts " + file + " can't be read (" + e + ")", e);
    }
    return merged(hosts);
  }

  /**
   * How long a job has run, judged by a file that the scheduler has written on this host as the job
   * started. So no other host's clock matters. Zero if the file is missing.
   */
  static Duration age(Path file) {
    long written = file.toFile().lastModified();
    return Duration.ofMillis(written == 0 ? 0 : Math.max(0, System.currentTimeMillis() - written));
  }

  /** Adds up the slots of a host that is listed several times, and drops hosts with no slot. */
  static List<HostSlots> merged(List<HostSlots> hosts) {
    Map<String, Integer> slots = new LinkedHashMap<>();
    hosts.forEach(host -> slots.merge(host.name(), host.slots(), Integer::sum));
    return slots.entrySet().stream()
        .filter(host -> host.getValue() > 0)
        .map(host -> new HostSlots(host.getKey(), host.getValue()))
        .toList();
  }
}
