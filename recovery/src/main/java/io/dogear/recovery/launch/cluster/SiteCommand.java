package io.dogear.recovery.launch.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs a short command of the site's, which may hang when a host or a daemon is down. */
final class SiteCommand {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final Duration GRACE = Duration.ofSeconds(3);

  private SiteCommand() {}

  /** The output of a command, which must fit a pipe, or null if it fails. */
  static @Nullable String output(List<String> command) throws IOException {
    Process process = quiet(command).start();
    if (!ends(process, TIMEOUT) || process.exitValue() != 0) {
      end(process);
      return null;
    }
    return new String(process.getInputStream().readAllBytes(), UTF_8).strip();
  }

  static ProcessBuilder quiet(List<String> command) {
    ProcessBuilder builder = new ProcessBuilder(command);
    // These are the user's filters, which squeue applies even to a job that is named.
    builder.environment().keySet().removeIf(name -> name.startsWith("SQUEUE_"));
    return builder
        .redirectInput(new File("/dev/null"))
        .redirectError(ProcessBuilder.Redirect.DISCARD);
  }

  static boolean ends(Process process, Duration timeout) {
    try {
      return process.waitFor(timeout.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** Lets a launcher end what it has started elsewhere, then kills what is left of it here. */
  static void end(Process process) {
    if (process.isAlive()) {
      List<ProcessHandle> descendants = process.descendants().toList();
      process.toHandle().destroy();
      if (!ends(process, GRACE)) {
        process.toHandle().destroyForcibly();
      }
      descendants.forEach(ProcessHandle::destroyForcibly);
    }
  }
}
