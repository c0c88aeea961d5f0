package io.dogear.cli.report;

import io.dogear.recovery.text.Units;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Shows how a long step is going. A terminal gets one line that is rewritten. A log gets nothing
 * for a quick step, and for a slow step a new line ever more rarely.
 */
final class ProgressLine {
  private static final String CLEAR_LINE = "\r\033[K";
  private static final long SECOND = 1_000_000_000;
  private static final long TERMINAL_NANOS = SECOND / 10;
  private static final long FIRST_LOG_NANOS = 2 * SECOND;
  private static final long MAX_LOG_GAP_NANOS = 60 * SECOND;

  // A terminal can't rewrite a line that has wrapped.
  private static final String WRAP_OFF = "\033[?7l";
  private static final String WRAP_ON = "\033[?7h";

  private final PrintWriter err;
  private final boolean terminal;
  private final LongSupplier clock;
  private final long startNanos;
  private long dueNanos;

  ProgressLine(PrintWriter err, boolean terminal, LongSupplier clock) {
    this.err = err;
    this.terminal = terminal;
    this.clock = clock;
    this.startNanos = clock.getAsLong();
    this.dueNanos = terminal ? 0 : FIRST_LOG_NANOS;
  }

  /** Takes the latest state. Call it often. */
  void show(String text) {
    long elapsed = clock.getAsLong() - startNanos;
    if (elapsed < dueNanos) {
      return;
    }
    String line = "[" + Units.duration(Duration.ofNanos(elapsed)) + "] " + Table.plain(text);
    if (terminal) {
      err.append(CLEAR_LINE).append(WRAP_OFF).append(line).append(WRAP_ON);
      dueNanos = elapsed + TERMINAL_NANOS;
    } else {
      err.println("dogear: " + line);
      dueNanos = elapsed + Math.min(elapsed, MAX_LOG_GAP_NANOS);
    }
    err.flush();
  }

  void clear() {
    if (terminal) {
      err.append(CLEAR_LINE).flush();
    }
  }
}
