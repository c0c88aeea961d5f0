package io.dogear.recovery.launch.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Runs a short command of the site's, which may hang when a host or a daemon is down. */
public final class SiteCommand {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final Duration GRACE = Duration.ofSeconds(3);

  private SiteCommand() {}

  /** The output of a command, or null if it fails. */
  public static @Nullable String output(List<String> command) throws IOException {
    Process process = quiet(command).start();
    FutureTask<byte[]> reading = new FutureTask<>(process.getInputStream()::readAllBytes);
    Thread.ofPlatform().name("dogear-command").daemon().start(reading);
    try {
      return ends(process, TIMEOUT) && process.exitValue() == 0
          ? new String(reading.get(TIMEOUT.toNanos(), TimeUnit.NANOSECONDS), UTF_8).strip()
          : null;
    } catch (ExecutionException | TimeoutException | InterruptedException e) {
      throw new IOException("the output of " + command.getFirst() + " can't be read: " + e, e);
    } finally {
      end(process);
    }
  }

  static ProcessBuilder quiet(List<String> command) {
    ProcessBuilder builder = new ProcessBuilder(command);
    // These are the user's filters, which squeue applies even to a job that is named.
    builder.environment().keySet().removeIf(name -> name.startsWith("SQUEUE_"));
    return builder
        .redirectInput(new File("/dev/null"))
        .redirectError(ProcessBuilder.Redirect.DISCARD);
  }

  /** Whether a process ends in time. */
  public static boolean ends(Process process, Duration timeout) {
    try {
      return process.waitFor(timeout.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** Lets a launcher end what it has started elsewhere, then kills what is left of it here. */
  public static void end(Process process) {
    if (process.isAlive()) {
      List<ProcessHandle> descendants = process.descendants().toList();
      hangUp(process);
      if (!ends(process, GRACE)) {
        process.toHandle().destroyForcibly();
      }
      descendants.forEach(ProcessHandle::destroyForcibly);
    }
  }

  /** Sends SIGHUP, which Java has no call for, since a {@link SignalShield} blocks SIGTERM. */
  private static void hangUp(Process process) {
    try {
      boolean _ =
          ends(quiet(List.of("/bin/sh", "-c", "kill -s HUP " + process.pid())).start(), GRACE);
    } catch (IOException e) {
      process.toHandle().destroy();
    }
  }
}
