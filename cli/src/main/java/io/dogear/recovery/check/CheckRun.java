package io.dogear.recovery.check;

import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.control.TraceEvent;
import io.dogear.recovery.text.Units;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The trials of one {@link Check}, and the reasoning from them to a {@link Verdict}. */
final class CheckRun implements AutoCloseable {
  /** A run counts as hung after this long, plus so many times what the unbroken one took. */
  private static final Duration GRACE = Duration.ofMinutes(2);

  private static final int SLOWDOWN = 10;
  private static final int SHOWN_DECLINES = 3;

  private final Check check;
  private final Path home;
  private final NamedFiles files;
  private List<TraceEvent> calls = List.of();

  /**
   * What every verdict's report begins with: how far the run is protected, and what stood in the
   * way.
   */
  private final StringJoiner findings = new StringJoiner("\n");

  private boolean obstacleNoted;
  private boolean declares;
  private Duration timeout;
  private int trials;

  /** A trial that went wrong, with the steps that it took. */
  private record Failure(CheckTrial trial, String difference) {
    List<ScriptedCheckpoint> steps() {
      return trial.restores.stream().flatMap(each -> each.causes().reversed().stream()).toList();
    }
  }

  CheckRun(Check check) throws IOException {
    this.check = check;
    this.home = Files.createTempDirectory(check.job.home(), "check");
    this.files = new NamedFiles(check.files, home.resolve("originals"));
    this.timeout = check.job.timeout;
  }

  Verdict execute() throws IOException {
    check.progress.accept("running unbroken, with no checkpoint and no kill");
    long start = System.nanoTime();
    CheckTrial unbroken = trialWithoutCheckpoints();
    Duration enough = GRACE.plusNanos(SLOWDOWN * (System.nanoTime() - start));
    timeout = Collections.min(List.of(timeout, enough));
    String fault = unbroken.fault(check.exitCode.orElse(0));
    if (fault != null) {
      return verdict(Verdict.Kind.FAILS_UNBROKEN, "The program fails even unbroken:\n" + fault);
    }
    Timeline timeline = unbroken.timeline();
    declares = timeline.isDeclared();
    calls = KillPlan.candidates(timeline.of(TraceEvent.Kind.CALL));
    if (check.exceedsLimit(calls)) {
      return verdict(
          Verdict.Kind.UNTESTED,
          ("The program makes %d calls or more, which is too many to try each. Give a number with"
                  + " --kills (in a test, kills).")
              .formatted(TraceEvent.ALL_CALLS));
    }
    withholdEarlierResults(unbroken);
    return check.choosesSteps() ? surveyAndKill(unbroken, timeline) : kill(unbroken, timeline);
  }

  private Verdict surveyAndKill(CheckTrial unbroken, Timeline timeline) throws IOException {
    check.progress.accept("running with checkpoints all along, to see where the job can be saved");
    // Dozens of checkpoints of a large state may take far longer than the unbroken run did.
    CheckTrial survey = trial(Survey.steps(timeline), check.job.timeout, Survey.options(timeline));
    String difference = survey.differenceFrom(unbroken, check.ignored);
    List<TraceEvent> obstacles = survey.obstacles();
    Protection protection =
        new Protection(
            timeline,
            StretchFinder.find(timeline, survey.timeline(), obstacles, survey.committed()));
    findings.add(protection.report());
    noteFirstObstacle(obstacles);
    Verdict harm = difference == null ? null : judgeSurvey(survey, difference, unbroken);
    if (harm != null && (harm.kind() != Verdict.Kind.VARIES || protection.isEnough())) {
      return harm;
    } else if (!protection.isEnough()) {
      return verdict(
          Verdict.Kind.UNPROTECTED,
          "A real part of the run can't be saved, so a crash there would lose all of that part's"
              + " work.");
    }
    return kill(unbroken, timeline);
  }

  private Verdict judgeSurvey(CheckTrial survey, String difference, CheckTrial unbroken)
      throws IOException {
    Verdict verdict = judgeDifference(new Failure(survey, difference), unbroken);
    // The survey's steps kill nothing, so --at would not repeat them.
    return new Verdict(verdict.kind(), verdict.report(), List.of());
  }

  private Verdict kill(CheckTrial unbroken, Timeline timeline) throws IOException {
    List<ScriptedCheckpoint> steps = check.plan(calls, timeline);
    check.progress.accept("running with " + Units.count(steps.size(), "kill"));
    CheckTrial broken =
        trialWithKills(check.choosesSteps() ? KillPlan.onAllRanks(steps, timeline) : steps);
    noteFirstObstacle(broken.obstacles());
    String difference = broken.differenceFrom(unbroken, check.ignored);
    return difference == null
        ? judgeAgreement(broken, unbroken)
        : judgeDifference(new Failure(broken, difference), unbroken);
  }

  /** Adds the check's first obstacle to the findings, unless they give its reason already. */
  private void noteFirstObstacle(List<TraceEvent> obstacles) {
    if (!obstacleNoted && !obstacles.isEmpty()) {
      obstacleNoted = true;
      TraceEvent first = obstacles.getFirst();
      if (!findings.toString().contains(first.detail())) {
        findings.add("The first obstacle to a checkpoint was met by " + first.place());
        findings.add("  " + first.detail());
      }
    }
  }

  /**
   * A file that held the result already would hide a restart that fails to write it. So later runs
   * start without it, unless the program needs it.
   */
  private void withholdEarlierResults(CheckTrial unbroken) throws IOException {
    List<Path> earlier = files.likeTheirOriginals(check.ignored);
    if (!earlier.isEmpty()) {
      check.progress.accept("running unbroken without the old " + CallSiteCoverage.some(earlier));
      files.withhold(earlier);
      if (trialWithoutCheckpoints().differenceFrom(unbroken, check.ignored) != null) {
        files.withhold(List.of());
      }
    }
  }

  /** Decides whether the agreement of the two runs proves anything. */
  private Verdict judgeAgreement(CheckTrial broken, CheckTrial unbroken) throws IOException {
    long lines = unbroken.linesPrinted(check.ignored);
    StringJoiner report = new StringJoiner("\n").add(CallSiteCoverage.of(calls, broken));
    report.add(
        "Compared: %s of output, %s and the exit code."
            .formatted(Units.count(lines, "line"), Units.count(files.paths().size(), "file")));
    if (!unbroken.unnamedFiles.isEmpty()) {
      report.add(
          "The program also wrote these files, which are not named and so not compared: "
              + CallSiteCoverage.some(unbroken.unnamedFiles));
    }
    boolean comparedNone = lines == 0 && files.paths().isEmpty() && check.exitCode.isEmpty();
    boolean hindered = !broken.declines().isEmpty() || !broken.missed().isEmpty();
    String doubt = null;
    if (broken.restores.isEmpty()) {
      doubt = "The job was never restored from a checkpoint, so nothing was tested.";
    } else if (hindered && broken.restores.stream().noneMatch(CheckTrial.Restore::isAmidWork)) {
      doubt = "Only Init or Finalize could be saved, so a crash would lose all of the work.";
    } else if (comparedNone
        && (!unbroken.unnamedFiles.isEmpty() || unbroken.linesPrinted(List.of()) > 0)) {
      doubt =
          "None of its results was compared, so the check shows nothing. Name an output file with"
              + " --file, or ignore fewer lines. If the program checks its own results, give"
              + " --exit-code 0. In a JUnit test, use comparing and exitingWith.";
    }
    report.add(Objects.requireNonNullElse(doubt, "All results equal the unbroken run's."));
    return verdict(
        doubt == null ? Verdict.Kind.SURVIVES : Verdict.Kind.UNTESTED, report.toString());
  }

  private Verdict judgeDifference(Failure first, CheckTrial unbroken) throws IOException {
    check.progress.accept(
        "the results differ; running unbroken again, to see whether they vary anyway");
    String variation = trialWithoutCheckpoints().differenceFrom(unbroken, check.ignored);
    if (variation != null || !first.trial().triedToSave) {
      return verdict(
          Verdict.Kind.VARIES,
          "The program differs from run to run, even with no restart:\n"
              + Objects.requireNonNullElse(variation, first.difference())
              + "\nLeave out lines that always vary, such as timings, with --ignore REGEX (in a test, ignoring)."
              + (unbroken.unnamedFiles.isEmpty()
                  ? ""
                  : "\nEach run finds a file as the run before left it, unless --file names it: "
                      + CallSiteCoverage.some(unbroken.unnamedFiles)));
    }
    if (first.steps().isEmpty()) {
      StringJoiner report = new StringJoiner("\n");
      report.add("A checkpoint breaks the program, even though none was restored.");
      first.trial().declines().stream()
          .limit(SHOWN_DECLINES)
          .forEach(reason -> report.add("It was declined: " + reason));
      return broken(report.add(first.difference()).toString(), first.trial().untaken);
    }
    Failure failure = first;
    for (Failure smaller = first; smaller != null; smaller = narrow(smaller, unbroken)) {
      failure = smaller;
    }
    StringBuilder report = new StringBuilder("A restart breaks the program. It was saved in");
    failure
        .trial()
        .restores
        .forEach(restore -> report.append("\n  ").append(restore.cut().place()));
    return broken(report + "\n" + failure.difference(), failure.steps());
  }

  private Verdict broken(String report, List<ScriptedCheckpoint> steps) {
    List<String> replay =
        steps.stream().map(step -> step.position() + ":kill=" + step.victim()).toList();
    return new Verdict(Verdict.Kind.BROKEN_BY_RESTART, withFindings(report), replay);
  }

  /** The same failure with half of the steps, if either half is enough for one. */
  private @Nullable Failure narrow(Failure failure, CheckTrial unbroken) throws IOException {
    List<ScriptedCheckpoint> steps = failure.steps();
    int half = steps.size() / 2;
    if (half == 0) {
      return null;
    }
    for (List<ScriptedCheckpoint> fewer :
        List.of(steps.subList(0, half), steps.subList(half, steps.size()))) {
      check.progress.accept(
          "running with only " + Units.count(fewer.size(), "kill") + ", to find the one to blame");
      CheckTrial trial = trialWithKills(fewer);
      String difference = trial.differenceFrom(unbroken, check.ignored);
      if (difference != null && !trial.restores.isEmpty()) {
        return new Failure(trial, difference);
      }
    }
    return null;
  }

  private CheckTrial trialWithoutCheckpoints() throws IOException {
    return trial(List.of(), timeout, "-J-D" + TraceEvent.TRACE_CALLS + "=true");
  }

  /** The other trials trace calls and compare types. This one runs the paths of a real job. */
  private CheckTrial trialWithKills(List<ScriptedCheckpoint> steps) throws IOException {
    return trial(steps, timeout, "-J-D" + TraceEvent.SHORTCUTS + "=true");
  }

  private CheckTrial trial(List<ScriptedCheckpoint> steps, Duration limit, String... options)
      throws IOException {
    Job job = check.job.copyIn(Files.createDirectory(home.resolve("trial-" + ++trials)));
    return new CheckTrial(
        job.watched()
            .within(limit)
            .with(options)
            .with("-J-D" + TraceEvent.DECLARES + "=" + declares),
        files,
        steps,
        new CallNumbering(calls),
        restore -> check.progress.accept("killed after a checkpoint in " + restore.cut().place()));
  }

  private Verdict verdict(Verdict.Kind kind, String report) {
    return new Verdict(kind, withFindings(report), List.of());
  }

  private String withFindings(String report) {
    return findings.length() == 0 ? report : findings + "\n" + report;
  }

  @Override
  public void close() throws IOException {
    files.putBack();
    PrivateFiles.remove(home);
  }
}
