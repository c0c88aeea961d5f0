package io.dogear.recovery.check;

import io.dogear.files.output.RankOutput;
import io.dogear.files.rollback.JournalQueries;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.control.TraceEvent;
import io.dogear.recovery.launch.RankProcesses;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a job from zero to its end, through any number of kills, and keeps its results. */
final class CheckTrial {
  private static final int SHOWN_DIFFS = 3;
  private static final int SHOWN_ERROR_LINES = 10;

  /** A checkpoint that the job was killed after and resumed from. */
  record Restore(List<ScriptedCheckpoint> causes, List<TraceEvent> cuts, long inFlight) {
    /** Where the rank was saved whose step caused the checkpoint. */
    TraceEvent cut() {
      return cuts.get(causes.getFirst().rank());
    }

    /** The steps in whose calls a rank could not be saved, so that it cut in a later one. */
    Stream<ScriptedCheckpoint> missed() {
      return causes.stream()
          .filter(
              step -> {
                TraceEvent cut = cuts.get(step.rank());
                return !step.isTimed()
                    && !cut.isPoint()
                    && (step.first() < cut.call() || !cut.isInCall());
              });
    }

    /** Whether the cut was in the program's work, and not at its very start or end. */
    boolean isAmidWork() {
      return !cut().isInCall() || (cut().call() > 1 && !cut().isFinalize());
    }
  }

  final List<Restore> restores = new ArrayList<>();
  final Job job;

  /** The steps that led to no restore. */
  final List<ScriptedCheckpoint> untaken;

  /** The files that the program wrote and left, and that the check does not compare. */
  final List<Path> unnamedFiles;

  final boolean triedToSave;

  private final List<JsonMap> journal;
  private final NamedFiles files;
  private final List<Path> unwritten;
  private final CallNumbering numbering;
  private int code;
  private String commandErrors = "";

  /** Why the job did not come to an exit of the program's own, or null if it did. */
  private @Nullable String mishap;

  /** Runs a job that has not run before. */
  CheckTrial(
      Job job,
      NamedFiles files,
      List<ScriptedCheckpoint> steps,
      CallNumbering numbering,
      Consumer<Restore> progress)
      throws IOException {
    this.job = job;
    this.files = files;
    this.numbering = numbering;
    this.untaken = new ArrayList<>(steps);
    files.prepare();
    try {
      run(untaken, progress);
      job.requireMatchingTypes();
    } catch (AssertionError e) {
      if (job.isCancelled()) {
        throw e;
      }
      mishap = e.getMessage();
    } finally {
      job.close();
    }
    journal = job.events();
    triedToSave = !events("begun").isEmpty();
    unwritten = files.unwritten();
    unnamedFiles = findUnnamed();
    files.copyTo(kept());
    PrivateFiles.remove(job.directory());
  }

  private List<JsonMap> events(String kind) {
    return journal.stream().filter(event -> kind.equals(event.getString("event"))).toList();
  }

  /** The trace of a trial that has run to its end with no restart. */
  Timeline timeline() {
    long wallLead = System.currentTimeMillis() * 1_000_000 - System.nanoTime();
    long launched = wallNanos(events("launched").getFirst()) - wallLead;
    long started =
        job.traced(TraceEvent.Kind.START).stream()
            .mapToLong(TraceEvent::nanos)
            .max()
            .orElse(launched);
    return new Timeline(job.traced(), wallNanos(journal.getLast()) - wallLead, started - launched);
  }

  private static long wallNanos(JsonMap event) {
    return Instant.parse(event.getString("time", "")).toEpochMilli() * 1_000_000;
  }

  /** The numbers of the checkpoints that were committed. */
  Set<Long> committed() {
    return events("committed").stream()
        .map(event -> event.getLong("checkpoint"))
        .collect(Collectors.toSet());
  }

  /**
   * All that kept a checkpoint from being taken, checkpoint by checkpoint. A decline that follows
   * no failed try, such as one in the write phase, stands where its rank was cut.
   */
  List<TraceEvent> obstacles() {
    List<TraceEvent> obstacles = new ArrayList<>(job.traced(TraceEvent.Kind.OBSTACLE));
    Set<Long> explained =
        obstacles.stream().map(TraceEvent::checkpoint).collect(Collectors.toSet());
    List<TraceEvent> cuts = job.traced(TraceEvent.Kind.CUT);
    for (JsonMap decline : events("declined")) {
      long number = decline.getLong("checkpoint");
      String reason = decline.getString("reason", "");
      if (!explained.contains(number) && !ScriptedCheckpoint.cameTooLate(reason)) {
        cuts.stream()
            .filter(cut -> cut.checkpoint() == number)
            .max(Comparator.comparing(cut -> reason.startsWith("rank " + cut.rank() + ": ")))
            .map(cut -> cut.asObstacle(reason.replaceFirst("^rank " + cut.rank() + ": ", "")))
            .ifPresent(obstacles::add);
      }
    }
    obstacles.sort(Comparator.comparingLong(TraceEvent::checkpoint));
    return obstacles;
  }

  /** The different reasons for which checkpoints were declined, the end of the job aside. */
  List<String> declines() {
    return events("declined").stream()
        .map(event -> event.getString("reason", ""))
        .filter(reason -> !ScriptedCheckpoint.cameTooLate(reason))
        .distinct()
        .toList();
  }

  private List<Path> findUnnamed() throws IOException {
    List<Path> found = new ArrayList<>();
    Path journals = new JobFiles(job.directory()).fileJournals();
    for (Path path : JournalQueries.whereItRan(journals).changedPaths(0)) {
      if (Files.isRegularFile(path) && !files.include(path)) {
        found.add(path);
      }
    }
    return found;
  }

  /** Each kill ends a command, so that the next need not be given a step that has been taken. */
  private void run(List<ScriptedCheckpoint> steps, Consumer<Restore> progress) {
    while (true) {
      int committed = job.events("committed").size();
      List<TraceEvent> earlierMoments = job.traced(TraceEvent.Kind.MOMENT);
      String[] options =
          Script.options(steps.stream().map(numbering::forThisRun).toList()).toArray(String[]::new);
      Result result = restores.isEmpty() ? job.run(options) : job.rerun(options);
      code = result.code();
      boolean killed = code == RankProcesses.KILLED && job.events("committed").size() > committed;
      Restore restore = killed ? lastCheckpoint(steps, earlierMoments) : null;
      if (restore == null) {
        boolean chosen = code == 0 || job.ending().matches("rank \\d+ exited with code \\d+");
        commandErrors = result.err().strip();
        mishap = chosen ? null : commandErrors;
        return;
      }
      steps.removeAll(restore.causes());
      restores.add(restore);
      numbering.resumeFrom(restore);
      progress.accept(restore);
    }
  }

  private @Nullable Restore lastCheckpoint(
      List<ScriptedCheckpoint> steps, List<TraceEvent> earlierMoments) {
    JsonMap event = job.events("committed").getLast();
    long number = event.getLong("checkpoint");
    Map<Integer, TraceEvent> cuts = new LinkedHashMap<>();
    for (TraceEvent cut : job.traced(TraceEvent.Kind.CUT)) {
      if (cut.checkpoint() == number) {
        cuts.put(cut.rank(), numbering.asUnbroken(cut));
      }
    }
    Set<String> momentsCome =
        job.traced(TraceEvent.Kind.MOMENT).stream()
            .filter(moment -> moment.checkpoint() < number && !earlierMoments.contains(moment))
            .map(TraceEvent::detail)
            .collect(Collectors.toSet());
    // The step nearest to its rank's cut comes first: earlier ones were declined.
    List<ScriptedCheckpoint> causes =
        steps.reversed().stream()
            .filter(
                step ->
                    step.isTimed()
                        ? momentsCome.contains(numbering.forThisRun(step).position())
                        : step.first() <= Objects.requireNonNull(cuts.get(step.rank())).call())
            .toList();
    return causes.isEmpty()
        ? null
        : new Restore(causes, List.copyOf(cuts.values()), event.getLong("inFlight"));
  }

  /** The steps that came, and were declined or put off to a later call. */
  List<ScriptedCheckpoint> missed() {
    return restores.stream().flatMap(Restore::missed).toList();
  }

  /** What is wrong with this trial even as an unbroken run, or null. */
  @Nullable String fault(int expectedCode) {
    if (mishap != null) {
      return mishap;
    } else if (code != expectedCode) {
      return "%s\n%sIts exit code is %d, not %d. If that is right, say so with --exit-code (in a test, exitingWith)."
          .formatted(commandErrors, lastErrorLines(), code, expectedCode)
          .strip();
    }
    return unwritten.isEmpty()
        ? null
        : "It wrote no file " + unwritten.getFirst() + ", which was named for comparison.";
  }

  /** The end of the first standard error that has anything. */
  private String lastErrorLines() {
    for (int rank = 0; rank < job.ranks; rank++) {
      List<String> lines = job.errors(rank).lines().toList();
      if (!lines.isEmpty()) {
        List<String> last =
            lines.subList(Math.max(0, lines.size() - SHOWN_ERROR_LINES), lines.size());
        return "Rank " + rank + " wrote:\n  " + String.join("\n  ", last) + "\n";
      }
    }
    return "";
  }

  /** How many lines all ranks have printed, leaving out the ignored ones. */
  long linesPrinted(List<Pattern> ignored) throws IOException {
    long lines = 0;
    for (int rank = 0; rank < job.ranks; rank++) {
      RankOutput output = job.outputFiles(rank);
      lines +=
          FileDifference.count(output.out(), withJvmWarnings(ignored))
              + FileDifference.count(output.err(), withJvmWarnings(ignored));
    }
    return lines;
  }

  /** How this trial differs from an unbroken run, or null if it does not. */
  @Nullable String differenceFrom(CheckTrial unbroken, List<Pattern> ignored) throws IOException {
    List<String> found = new ArrayList<>();
    if (mishap != null) {
      return mishap;
    } else if (code != unbroken.code) {
      found.add("The exit code is " + code + ", not " + unbroken.code + ".");
    }
    Map<String, Path> expected = unbroken.results();
    int diffs = 0;
    for (Map.Entry<String, Path> result : results().entrySet()) {
      Path before = Objects.requireNonNull(expected.get(result.getKey()));
      String diff =
          FileDifference.between(
              before,
              result.getValue(),
              before.startsWith(unbroken.kept()) ? ignored : withJvmWarnings(ignored));
      if (diff != null) {
        found.add(result.getKey() + " differs" + (diffs++ < SHOWN_DIFFS ? ":\n" + diff : "."));
      }
    }
    return found.isEmpty() ? null : String.join("\n", found);
  }

  private static List<Pattern> withJvmWarnings(List<Pattern> ignored) {
    return Stream.concat(ignored.stream(), Stream.of(JvmWarnings.LINE)).toList();
  }

  private Map<String, Path> results() {
    Map<String, Path> results = new LinkedHashMap<>();
    for (int rank = 0; rank < job.ranks; rank++) {
      RankOutput output = job.outputFiles(rank);
      results.put("The output of rank " + rank, output.out());
      results.put("The standard error of rank " + rank, output.err());
    }
    files.paths().forEach(file -> results.put("The file " + file, files.copyIn(kept(), file)));
    return results;
  }

  private Path kept() {
    return job.home().resolve("kept");
  }
}
