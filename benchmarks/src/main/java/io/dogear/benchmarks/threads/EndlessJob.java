package io.dogear.benchmarks.threads;

import io.dogear.benchmarks.compare.Sides;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A job that runs until it gets SIGTERM, and whose output is read meanwhile. */
final class EndlessJob implements AutoCloseable {
  private static final int STOPPED = 75;

  private final Sides sides;
  private final Process process;
  private final BufferedReader output;

  /** Starts or resumes the job. */
  EndlessJob(Sides sides, List<String> command) throws IOException {
    this.sides = sides;
    process = sides.start(command);
    output = process.inputReader();
  }

  /** Waits for the next line. */
  String line() throws IOException {
    String line = output.readLine();
    if (line == null) {
      throw new IllegalStateException("the job ended early; see " + sides.errors());
    }
    return line;
  }

  /** The lines up to the first that comes after this time. */
  List<String> linesFor(long millis) throws IOException {
    List<String> lines = new ArrayList<>();
    long start = System.nanoTime();
    do {
      lines.add(line());
    } while (System.nanoTime() - start < millis * 1_000_000);
    return lines;
  }

  /** Asks for a checkpoint by a signal, since {@code dogear checkpoint} would need a core. */
  void requestCheckpoint() throws IOException {
    new ProcessBuilder("bash", "-c", "kill -USR1 " + process.pid()).start().onExit().join();
  }

  /** Sends SIGTERM, and gives the seconds until the job has been saved and has ended. */
  double stop() {
    long start = System.nanoTime();
    // Process.destroy would also close the pipe that the job writes to.
    process.toHandle().destroy();
    long _ = output.lines().count();
    int code = process.onExit().join().exitValue();
    if (code != STOPPED) {
      throw new IllegalStateException("the job ended with " + code + "; see " + sides.errors());
    }
    return (System.nanoTime() - start) / 1e9;
  }

  /** Kills the supervisor if it still runs, and its ranks end with it. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
