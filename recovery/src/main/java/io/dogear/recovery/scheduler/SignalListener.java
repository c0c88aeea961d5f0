package io.dogear.recovery.scheduler;

import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.launch.RankProcesses;
import io.dogear.recovery.launch.cluster.SiteCommand;
import java.io.BufferedReader;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Brings the supervisor the signals that a scheduler sends only to the tasks that it has started.
 * The listener is such a task: a shell that prints the name of each signal that it gets. The shell
 * ends with its input, and so never outlives the supervisor.
 */
public final class SignalListener implements AutoCloseable {
  private static final int SIGHUP = 1;
  private static final int SIGTERM = 15;
  private static final Duration ENDING = Duration.ofSeconds(5);

  /** A shell runs a trap at once only while it waits for a background command. */
  private static final String SCRIPT =
      """
      trap '' HUP INT TERM USR1 USR2
      exec 3<&0
      cat <&3 >/dev/null &
      for signal in HUP TERM USR1; do trap "echo $signal" $signal; done
      echo READY
      while kill -s 0 $! 2>/dev/null; do wait $!; done
      """;

  private final Runnable checkpoint;
  private final IntConsumer stop;
  private final EventJournal journal;
  private @Nullable Process process;
  private volatile boolean closed;

  /**
   * A listener that has the job take a checkpoint, or stop because of a signal with some number.
   */
  public SignalListener(Runnable checkpoint, IntConsumer stop, EventJournal journal) {
    this.checkpoint = checkpoint;
    this.stop = stop;
    this.journal = journal;
  }

  /** Starts to listen, if this scheduler keeps any signals from the supervisor. */
  public void start(Allocation allocation) {
    ProcessBuilder task = allocation.amongSignalledTasks(List.of("/bin/sh", "-c", SCRIPT));
    if (task != null) {
      try {
        Process started = task.redirectErrorStream(true).start();
        process = started;
        Thread.ofPlatform().name("dogear-signals").daemon().start(() -> listen(started));
      } catch (IOException e) {
        warn(e.toString());
      }
    }
  }

  private void listen(Process task) {
    String complaint = "its task has ended";
    try (BufferedReader lines = task.inputReader()) {
      for (String line; (line = lines.readLine()) != null; ) {
        switch (line) {
          case "READY" ->
              journal.note("listening", "listening for the scheduler's signals", Map.of());
          case "USR1" -> checkpoint.run();
          case "TERM" -> stop.accept(SIGTERM);
          case "HUP" -> stop.accept(SIGHUP);
          default -> complaint = line;
        }
      }
    } catch (IOException e) {
      complaint = e.toString();
    }
    // A task that was killed has met a signal for all of the job's processes, this one included.
    if (!closed && task.onExit().join().exitValue() <= RankProcesses.SIGNALLED) {
      warn(complaint);
    }
  }

  private void warn(String cause) {
    journal.announce(
        "warning",
        "warning: Dogear can't listen for the scheduler's signals, so it will take no checkpoint when the job is preempted: "
            + cause);
  }

  /** Waits for the task to end, which a scheduler would otherwise record as cancelled. */
  @Override
  public void close() throws IOException {
    closed = true;
    if (process != null) {
      process.getOutputStream().close();
      if (!SiteCommand.ends(process, ENDING)) {
        SiteCommand.end(process);
      }
    }
  }
}
