package io.dogear.recovery.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.recovery.text.Units;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the user's shell command for some of a job's events, one at a time and in order.
 *
 * <p>The command runs on a thread of its own, so the job never waits for the command. An event
 * reaches the command only through its environment and its standard input, and is never part of the
 * text that the shell reads.
 */
public final class EventHook implements AutoCloseable {
  private static final Set<String> ENDINGS = Set.of("stopped", "finished", "failed");
  private static final int MAX_WAITING_EVENTS = 100;

  /** Linux limits one variable to 128 KiB. */
  private static final int MAX_MESSAGE_CHARS = 8000;

  private static final long POLL_MILLIS = 20;

  /**
   * How long the command may take.
   *
   * @param each for one event while the job runs
   * @param atEnd once the job has ended: for the earlier events together, and again for the ending
   */
  public record Timeouts(Duration each, Duration atEnd) {
    public static final Timeouts DEFAULT =
        new Timeouts(Duration.ofMinutes(1), Duration.ofSeconds(10));
  }

  private final String command;
  private final Set<String> events;
  private final JobFiles job;
  private final Consumer<String> console;
  private final Timeouts timeouts;
  private final BlockingQueue<JsonObject> waiting = new LinkedBlockingQueue<>(MAX_WAITING_EVENTS);
  private final ServiceThreads threads =
      new ServiceThreads((_, failure) -> complain("could not be run: " + failure));
  private final Thread thread;
  private volatile @Nullable Long closedNanos;
  private volatile @Nullable JsonObject ending;
  private String lastComplaint = "";

  /** Starts to wait for the events with these names. */
  public EventHook(
      String command,
      Set<String> events,
      JobFiles job,
      Consumer<String> console,
      Timeouts timeouts) {
    this.command = command;
    this.events = events;
    this.job = job;
    this.console = console;
    this.timeouts = timeouts;
    this.thread = threads.newThread("hook", this::serve);
    thread.start();
  }

  /** Takes a line of the journal, and returns at once. */
  public void offer(JsonObject event) {
    String name = event.getString("event");
    if (!events.contains(name) || event.getBoolean("routine")) {
      return;
    }
    if (ENDINGS.contains(name)) {
      // The command may start the job again, so the job directory must be free by then.
      ending = event;
    } else if (!waiting.offer(event)) {
      complain("is too slow for the job's events, and misses some");
    }
  }

  private void serve() {
    try {
      while (!isPastEnd() && (closedNanos == null || !waiting.isEmpty())) {
        JsonObject event = waiting.poll(5 * POLL_MILLIS, TimeUnit.MILLISECONDS);
        if (event != null) {
          run(event, timeouts.each, true);
        }
      }
      JsonObject last = ending;
      if (last != null) {
        run(last, timeouts.atEnd, false);
      }
    } catch (InterruptedException e) {
      // Nobody interrupts this thread.
    }
  }

  private boolean isPastEnd() {
    Long closed = closedNanos;
    return closed != null && System.nanoTime() - closed > timeouts.atEnd.toNanos();
  }

  private void run(JsonObject event, Duration timeout, boolean givesWayToEnding)
      throws InterruptedException {
    Process process;
    try {
      process = start(event);
    } catch (IOException | RuntimeException e) {
      complain("could not be started: " + e.getMessage());
      return;
    }
    long start = System.nanoTime();
    while (!process.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
      if (System.nanoTime() - start > timeout.toNanos() || (givesWayToEnding && isPastEnd())) {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.toHandle().destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        complain("was killed, because it had not ended within " + Units.duration(timeout));
        return;
      }
    }
    if (process.exitValue() != 0) {
      complain("exited with code " + process.exitValue() + "; its output is in " + job.hookLog());
    }
  }

  private Process start(JsonObject event) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder("/bin/sh", "-c", command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(job.hookLog().toFile()));
    String message = event.getString("message").replace('\0', ' ');
    builder.environment().put("DOGEAR_EVENT", event.getString("event"));
    builder.environment().put("DOGEAR_JOB_DIR", job.directory().toString());
    builder
        .environment()
        .put("DOGEAR_MESSAGE", message.substring(0, Math.min(message.length(), MAX_MESSAGE_CHARS)));
    Process process = builder.start();
    byte[] line = (JsonWriter.string(event) + "\n").getBytes(UTF_8);
    threads.newThread("hook-input", () -> feed(process, line)).start();
    return process;
  }

  private static void feed(Process process, byte[] line) {
    try (OutputStream in = process.getOutputStream()) {
      in.write(line);
    } catch (IOException e) {
      // The command need not read its input.
    }
  }

  private synchronized void complain(String problem) {
    if (!problem.equals(lastComplaint)) {
      lastComplaint = problem;
      console.accept("warning: the command of --on-event " + problem);
    }
  }

  /** Runs the command for the events that are left, the job's ending last, within the time-outs. */
  @Override
  public void close() {
    closedNanos = System.nanoTime();
    try {
      // Even starting a process can hang, on a file system that does not answer.
      boolean _ = thread.join(timeouts.atEnd.multipliedBy(2).plusSeconds(1));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
