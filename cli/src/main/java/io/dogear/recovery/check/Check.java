package io.dogear.recovery.check;

import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.control.TraceEvent;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Tests whether a {@link Job} survives crashes. The check runs the job unbroken, then with
 * checkpoints all along to measure how much of the run can be saved, and then with kills. It
 * compares each rank's output, the exit code and the named files. A method that sets something
 * returns this check.
 *
 * <pre>{@code
 * job.check().kills(5).ignoring("^took ").comparing("result.dat").verify();
 * }</pre>
 */
public final class Check {
  /** The number of kills unless another is given. */
  public static final int KILLS = 5;

  final Job job;
  final List<Path> files = new ArrayList<>();
  final List<Pattern> ignored = new ArrayList<>();
  OptionalInt exitCode = OptionalInt.empty();
  Consumer<String> progress = _ -> {};

  private final List<ScriptedCheckpoint> given = new ArrayList<>();
  private int kills = KILLS;
  private boolean everyCall;
  private long seed;

  Check(Job job) {
    this.job = job;
  }

  /**
   * Sets the number of calls in which to checkpoint and kill. A program with fewer gets a kill in
   * each. A program that computes between its calls gets up to as many kills again, at random
   * moments there.
   */
  public Check kills(int count) {
    if (count < 1) {
      throw new IllegalArgumentException("a check needs at least 1 kill, not " + count);
    }
    kills = count;
    return this;
  }

  /** Checkpoints and kills in every call of every rank. There must be fewer than 1000 in all. */
  public Check everyCall() {
    everyCall = true;
    return this;
  }

  /** Seeds the choice of calls, moments and victims. The default is 0. */
  public Check seed(long value) {
    seed = value;
    return this;
  }

  /**
   * Checkpoints and kills in exactly these calls, in place of a choice. Each step is {@code
   * RANK:CALL[+DELAY][:kill=RANK]}, and {@code MPI.Init} is call 1. A step with a delay, such as
   * {@code 0:1+500ms}, names the moment that long after the call began. With such steps, the check
   * does not measure how much of the run is protected.
   */
  public Check at(String... steps) {
    for (String text : steps) {
      ScriptedCheckpoint step = ScriptedCheckpoint.parse(text);
      if (step.first() != step.last() || step.then() == ScriptedCheckpoint.Then.STOP) {
        throw new IllegalArgumentException("'" + text + "' is not RANK:CALL[+DELAY][:kill=RANK]");
      }
      int _ = job.requireRank(step.rank());
      given.add(step.followedBy(ScriptedCheckpoint.Then.KILL, job.requireRank(step.victim())));
    }
    given.sort(KillPlan.IN_ORDER);
    return this;
  }

  /** Leaves out every line in which one of these regular expressions is found. */
  public Check ignoring(String... patterns) {
    for (String pattern : patterns) {
      if (pattern.isEmpty()) {
        throw new IllegalArgumentException("an empty pattern would leave out every line");
      }
      ignored.add(Pattern.compile(pattern));
    }
    return this;
  }

  /**
   * Also compares these files, relative to the job's working directory. Before each run and at the
   * end they are put back as they were, or removed if they were not there.
   */
  public Check comparing(String... names) {
    for (String name : names) {
      Path file = job.launcher.workingDirectory.resolve(name);
      if (Files.exists(file) && !Files.isRegularFile(file)) {
        throw new IllegalArgumentException(file + " is not a regular file: name each file");
      } else if (!files.contains(file)) {
        files.add(file);
      }
    }
    return this;
  }

  /**
   * Expects this exit code, from 0 to 255, of the unbroken run. The default is 0. After any call of
   * this method, the check accepts a program whose exit code is its only compared result.
   */
  public Check exitingWith(int code) {
    if (code < 0 || code > 255) {
      throw new IllegalArgumentException("an exit code is from 0 to 255, not " + code);
    }
    exitCode = OptionalInt.of(code);
    return this;
  }

  /** Gives the listener a line of text for each run and each kill, as the check proceeds. */
  public Check reportingTo(Consumer<String> listener) {
    progress = listener;
    return this;
  }

  /** Runs the check, and returns its verdict whether or not the job survives. */
  public Verdict run() {
    try (CheckRun run = new CheckRun(this)) {
      return run.execute();
    } catch (IOException e) {
      throw new UncheckedIOException(e.toString(), e);
    }
  }

  /**
   * Runs the check, and returns its verdict.
   *
   * @throws AssertionError with the report, unless the job survives
   */
  public Verdict verify() {
    return run().requireSurvival();
  }

  /** Whether the program makes too many calls for {@link #everyCall}. */
  boolean exceedsLimit(List<TraceEvent> calls) {
    // Past that number the trace is only a sample, even if it has few candidates.
    return everyCall
        && given.isEmpty()
        && (calls.size() >= TraceEvent.ALL_CALLS
            || calls.stream().anyMatch(call -> call.call() > TraceEvent.ALL_CALLS));
  }

  /** Whether the check itself chooses where to kill, and so answers for the whole run. */
  boolean choosesSteps() {
    return given.isEmpty();
  }

  List<ScriptedCheckpoint> plan(List<TraceEvent> calls, Timeline unbroken) {
    if (!choosesSteps()) {
      return given;
    }
    List<ScriptedCheckpoint> steps =
        new ArrayList<>(KillPlan.draw(calls, job.ranks, everyCall ? calls.size() : kills, seed));
    steps.addAll(KillPlan.drawMoments(unbroken, kills, seed));
    steps.sort(KillPlan.IN_ORDER);
    return steps;
  }
}
