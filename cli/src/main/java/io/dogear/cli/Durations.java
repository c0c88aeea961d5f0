package io.dogear.cli;

import io.dogear.recovery.supervisor.JobSettings;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a length of time as people type it: {@code 30s}, {@code 10 min}, {@code 1h30m}. */
final class Durations implements ITypeConverter<Duration> {
  private static final Pattern TERM =
      Pattern.compile("\\G\\s*(\\d+(?:\\.\\d+)?|\\.\\d+)\\s*([a-z]+)");
  private static final Pattern CLOCK = Pattern.compile("(?:(\\d+)-)?(\\d+):(\\d\\d):(\\d\\d)");
  private static final Duration LONGEST = Duration.ofDays(3650);

  @Override
  public Duration convert(String text) {
    String terms = text.strip().toLowerCase(Locale.ROOT);
    Matcher clock = CLOCK.matcher(terms);
    if (clock.matches()) {
      terms =
          Objects.requireNonNullElse(clock.group(1), "0") + "d" + clock.replaceFirst("$2h$3m$4s");
    }
    double millis = 0;
    int read = 0;
    for (Matcher term = TERM.matcher(terms); term.find(); read = term.end()) {
      millis += Double.parseDouble(term.group(1)) * unitMillis(term.group(2), text);
    }
    if (read == 0 || read < terms.length()) {
      throw unreadable(text);
    }
    if (millis < 1 || millis > LONGEST.toMillis()) {
      throw new TypeConversionException("'" + text + "' is not between 1ms and 3650d");
    }
    return Duration.ofMillis(Math.round(millis));
  }

  private static long unitMillis(String unit, String text) {
    return switch (unit) {
      case "ms" -> 1;
      case "s", "sec", "secs", "second", "seconds" -> 1000;
      case "m", "min", "mins", "minute", "minutes" -> 60_000;
      case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
      case "d", "day", "days" -> 86_400_000;
      default -> throw unreadable(text);
    };
  }

  private static TypeConversionException unreadable(String text) {
    return new TypeConversionException(
        "'" + text + "' is not a time with its unit, such as 30s, 10m, 1h30m or 2d");
  }

  /** Reads a time, {@code auto} or {@code never}. */
  static final class Interval implements ITypeConverter<JobSettings.Every> {
    @Override
    public JobSettings.Every convert(String text) {
      return switch (text.strip().toLowerCase(Locale.ROOT)) {
        case "auto" -> new JobSettings.Every.Auto();
        case "never" -> new JobSettings.Every.Never();
        default -> new JobSettings.Every.Fixed(new Durations().convert(text));
      };
    }
  }
}
