package io.dogear.recovery.text;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** Quantities, rounded for reading. */
public final class Units {
  private static final List<String> BINARY = List.of("KiB", "MiB", "GiB", "TiB", "PiB", "EiB");

  private static final int MAX_RANGES = 8;

  private Units() {}

  /** Such as {@code 512 B} or {@code 1.5 GiB}. */
  public static String bytes(long bytes) {
    if (bytes < 1024) {
      return bytes + " B";
    }
    int power = (63 - Long.numberOfLeadingZeros(bytes)) / 10;
    return decimal(bytes / Math.pow(1024, power), BINARY.get(power - 1));
  }

  /** Such as {@code 0.4 ms}, {@code 12.0 s}, {@code 3m05s} or {@code 26h10m}. */
  public static String duration(Duration time) {
    if (time.toHours() > 0) {
      return String.format(Locale.ROOT, "%dh%02dm", time.toHours(), time.toMinutesPart());
    }
    if (time.toMinutes() > 0) {
      return String.format(Locale.ROOT, "%dm%02ds", time.toMinutes(), time.toSecondsPart());
    }
    return time.toSeconds() > 0
        ? decimal(time.toNanos() / 1e9, "s")
        : decimal(time.toNanos() / 1e6, "ms");
  }

  /** Such as {@code 1 rank} or {@code 4 ranks}. */
  public static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  /** Such as {@code rank 2} or {@code ranks 0-3, 7}. */
  public static String ranks(Collection<Integer> ranks) {
    return (ranks.size() == 1 ? "rank " : "ranks ") + ranges(ranks);
  }

  /** Numbers in rising order, such as {@code 0-3, 7}. A long list ends with how many it omits. */
  public static String ranges(Collection<Integer> numbers) {
    List<Integer> sorted = numbers.stream().sorted().toList();
    StringJoiner text = new StringJoiner(", ");
    int start = 0;
    for (int ranges = 0; start < sorted.size() && ranges < MAX_RANGES; ranges++) {
      int last = start;
      while (last + 1 < sorted.size() && sorted.get(last + 1) == sorted.get(last) + 1) {
        last++;
      }
      text.add(sorted.get(start) + (last == start ? "" : "-" + sorted.get(last)));
      start = last + 1;
    }
    return text + (start < sorted.size() ? " and " + (sorted.size() - start) + " more" : "");
  }

  private static String decimal(double value, String unit) {
    return String.format(Locale.ROOT, "%.1f %s", value, unit);
  }
}
