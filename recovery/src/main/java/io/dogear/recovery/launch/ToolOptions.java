package io.dogear.recovery.launch;

import io.dogear.recovery.rank.RankPlaceholder;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a user's JVM options ask of a debugger and of Flight Recorder. */
public final class ToolOptions {
  private static final Pattern DEBUGGER = Pattern.compile("-(agentlib:jdwp=|Xrunjdwp:).*");
  private static final Pattern FIXED_PORT =
      Pattern.compile("[=:,]address=([^,]*:)?([1-9]\\d*)(,|$)");
  private static final Pattern RECORDING =
      Pattern.compile("-XX:StartFlightRecording.*[=:,]filename=([^,]*).*");

  private final List<String> options;

  /** These options, and those that a JVM takes from the environment. */
  public ToolOptions(List<String> userOptions) {
    options = new ArrayList<>(userOptions);
    for (String variable : List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS")) {
      options.addAll(List.of(System.getenv().getOrDefault(variable, "").split("\\s+", -1)));
    }
  }

  /** Whether a debugger may hold a rank at a breakpoint. */
  public boolean hasDebugger() {
    return options.stream().anyMatch(DEBUGGER.asMatchPredicate());
  }

  /** The port on which every rank would wait for a debugger, or null. */
  public @Nullable String sharedDebuggerPort() {
    for (String option : options) {
      Matcher port = FIXED_PORT.matcher(option);
      if (DEBUGGER.matcher(option).matches() && option.contains("server=y") && port.find()) {
        return port.group(2);
      }
    }
    return null;
  }

  /** Whether all ranks would write a recording to the same file. */
  boolean sharesRecording() {
    return options.stream()
        .map(RECORDING::matcher)
        .filter(Matcher::matches)
        .map(option -> option.group(1))
        .anyMatch(file -> !file.contains("%p") && !file.contains(RankPlaceholder.TEXT));
  }
}
