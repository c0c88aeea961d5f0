package io.dogear.recovery.check;

import static java.nio.charset.StandardCharsets.UTF_8;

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

/**
 * One {@code dogear} process that a {@link Job} has started. A wait throws a {@link Hang} if it
 * outlasts the limit of {@link Job#within}, or if the command ends before the awaited thing
 * happens.
 */
public final class Run {
  private static final Duration POLL = Duration.ofMillis(20);

  private final Job job;
  private final Path out;
  private final Path err;
  private final Process process;
  private int eventsSeen;

  Run(ProcessBuilder builder, Job job) throws IOException {
    this.job = job;
    this.eventsSeen = job.events().size();
    this.out = Files.createTempFile(job.home(), "dogear", ".out");
    this.err = Files.createTempFile(job.home(), "dogear", ".err");
    this.process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
  }

  /** Returns the command's own process, which for {@code dogear run} is the supervisor. */
  public ProcessHandle process() {
    return process.toHandle();
  }

  /**
   * Writes this text as UTF-8 to the command's standard input, closes that, and returns this run.
   */
  public Run input(String text) {
    try (OutputStream in = process.getOutputStream()) {
      in.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  /**
   * Waits for this run's next journal event of one of these kinds, and returns it. Each call goes
   * on after the event that the last call returned. docs/operating.md lists the kinds.
   */
  public JsonMap await(String... kinds) {
    List<JsonMap> found = new ArrayList<>();
    until(
        "an event in " + List.of(kinds),
        () -> {
          List<JsonMap> events = job.events();
          while (found.isEmpty() && eventsSeen < events.size()) {
            JsonMap event = events.get(eventsSeen++);
            if (List.of(kinds).contains(event.getString("event"))) {
              found.add(event);
            }
          }
          return !found.isEmpty();
        });
    return found.getFirst();
  }

  /**
   * Waits until a rank is blocked in a call whose name contains this text, such as {@code recv}.
   */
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

  /**
   * Tests a condition every 20 ms until it holds.
   *
   * @param what what is waited for, in words that complete "gave up waiting for"
   * @param condition is tested on the calling thread
   */
  public void until(String what, BooleanSupplier condition) {
    long start = System.nanoTime();
    for (boolean alive = process.isAlive(); !condition.getAsBoolean(); ) {
      if (job.isCancelled()) {
        throw new CancellationException();
      } else if (!alive || System.nanoTime() - start > job.timeout.toNanos()) {
        throw new Hang(what, job, read(out) + read(err));
      }
      try {
        Thread.sleep(POLL);
      } catch (InterruptedException e) {
        // A test's own time limit interrupts, and its report should say where the ranks were.
        job.cancel();
        throw new Hang(what, job, read(out) + read(err));
      }
      alive = process.isAlive();
    }
  }

  /** Waits for the command to end, and returns its exit code and what it wrote. */
  public Result awaitExit() {
    until("the command to end", () -> !process.isAlive());
    return new Result(process.exitValue(), read(out), read(err));
  }

  /**
   * Returns the process of a rank on this host, if it has one just now. There is one from the event
   * {@code launched} on.
   */
  public Optional<ProcessHandle> rank(int rank) {
    return process.children().filter(child -> isRank(child, rank)).findFirst();
  }

  private static boolean isRank(ProcessHandle child, int rank) {
    List<String> words = List.of(commandLine(child).split("\0", -1));
    int main = words.indexOf(RankMain.class.getName());
    return main >= 0 && words.get(main + 2).equals("" + rank);
  }

  /**
   * ProcessHandle.Info truncates a long command line. The result is empty once the process has
   * ended.
   */
  private static String commandLine(ProcessHandle process) {
    return read(Path.of("/proc/" + process.pid() + "/cmdline"));
  }

  /** Sends a rank SIGKILL, and returns whether the rank had a process. */
  public boolean killRank(int rank) {
    return rank(rank).map(ProcessHandle::destroyForcibly).orElse(false);
  }

  /** Sends the command a signal, named without its prefix: {@code TERM} or {@code USR1}. */
  public void signal(String name) {
    signal(name, process());
  }

  /** Sends a signal such as {@code STOP} to one of the job's processes, unless that has ended. */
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

  /** Kills the command and all its ranks, as a power cut would, and waits until they are gone. */
  public void destroy() {
    // A stopped supervisor can't start a rank between the listing and the kill.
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
