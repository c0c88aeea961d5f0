package io.dogear.recovery.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import io.dogear.recovery.control.JobStatus;
import io.dogear.recovery.rank.RankMain;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** One {@code dogear} process that a {@link Job} has started. Every wait has a deadline. */
public final class Run {
  private static final Duration POLL = Duration.ofMillis(20);

  private final Job job;
  private final Path out;
  private final Path err;
  private final Process process;
  private int eventsSeen;

  Run(ProcessBuilder builder, Job job, int earlierEvents) throws IOException {
    this.job = job;
    this.eventsSeen = earlierEvents;
    this.out = Files.createTempFile(job.home(), "dogear", ".out");
    this.err = Files.createTempFile(job.home(), "dogear", ".err");
    this.process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
  }

  /** The command's own process. */
  public ProcessHandle process() {
    return process.toHandle();
  }

  /** Writes all of its standard input. */
  public Run input(String text) {
    try (OutputStream in = process.getOutputStream()) {
      in.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  /**
   * Waits for this run's next journal event of one of these kinds, after the one that was last
   * waited for. docs/operating.md lists the kinds.
   */
  public JsonObject await(String... kinds) {
    List<JsonObject> found = new ArrayList<>();
    until(
        "an event in " + List.of(kinds),
        () -> {
          List<JsonObject> events = job.events();
          while (found.isEmpty() && eventsSeen < events.size()) {
            JsonObject event = events.get(eventsSeen++);
            if (List.of(kinds).contains(event.getString("event"))) {
              found.add(event);
            }
          }
          return !found.isEmpty();
        });
    return found.getFirst();
  }

  /** Waits until the status shows a rank blocked in a call with this text in its name. */
  public void awaitCall(int rank, String call) {
    until(
        "rank " + rank + " to wait in " + call,
        () -> {
          JobStatus status = job.status();
          return status != null
              && status.owner().process().pid() == process.pid()
              && status.ranks().stream()
                  .anyMatch(
                      each ->
                          each.rank() == rank
                              && each.waitingIn() != null
                              && each.waitingIn().contains(call));
        });
  }

  /** Waits for a condition, and fails if the command ends first. */
  public void until(String what, BooleanSupplier condition) {
    long start = System.nanoTime();
    for (boolean alive = process.isAlive(); !condition.getAsBoolean(); ) {
      if (job.isCancelled()) {
        throw new CancellationException();
      } else if (!alive || System.nanoTime() - start > job.patience().toNanos()) {
        throw new Hang(what, job, read(out) + read(err));
      }
      try {
        Thread.sleep(POLL);
      } catch (InterruptedException e) {
        // As by a test's own time limit, whose report should say where the ranks were.
        job.cancel();
        throw new Hang(what, job, read(out) + read(err));
      }
      alive = process.isAlive();
    }
  }

  /** Waits for the command to end. */
  public Result awaitExit() {
    until("the command to end", () -> !process.isAlive());
    return new Result(process.exitValue(), read(out), read(err));
  }

  /** The process of a rank, if it has one just now. It is there from the "launched" event on. */
  public Optional<ProcessHandle> rank(int rank) {
    return process.children().filter(child -> isRank(child, rank)).findFirst();
  }

  private static boolean isRank(ProcessHandle child, int rank) {
    List<String> words = List.of(commandLine(child).split("\0", -1));
    int main = words.indexOf(RankMain.class.getName());
    return main >= 0 && words.get(main + 2).equals("" + rank);
  }

  /** ProcessHandle.Info cuts a long one short. It is empty once the process has ended. */
  private static String commandLine(ProcessHandle process) {
    return read(Path.of("/proc/" + process.pid() + "/cmdline"));
  }

  /** Sends a rank SIGKILL, and says whether it was there to be killed. */
  public boolean killRank(int rank) {
    return rank(rank).map(ProcessHandle::destroyForcibly).orElse(false);
  }

  /** Sends the command a signal, such as TERM. */
  public void signal(String name) {
    signal(name, process());
  }

  /** Sends a signal to one of the job's processes, unless it has ended. */
  public static void signal(String name, ProcessHandle target) {
    try {
      if (target.isAlive()) {
        new ProcessBuilder("sh", "-c", "kill -s \"$0\" \"$1\"", name, "" + target.pid())
            .start()
            .onExit()
            .join();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Kills the command and all its ranks, as a power cut would. */
  public void destroy() {
    // Stopped, it can't start a rank between the listing and the kill.
    signal("STOP", process());
    List<ProcessHandle> ranks = process.isAlive() ? process.descendants().toList() : List.of();
    ranks.forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
    for (ProcessHandle rank : ranks) {
      // Not onExit: in a container, nobody may ever reap an orphan.
      while (rank.isAlive() && !commandLine(rank).isEmpty()) {
        LockSupport.parkNanos(POLL.toNanos());
      }
    }
  }

  static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException notThere) {
      return "";
    }
  }
}
