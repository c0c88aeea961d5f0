package io.dogear.recovery.supervisor;

import com.grack.nanojson.JsonObject;
import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.files.output.JobOutput;
import io.dogear.files.output.OutputRollback;
import io.dogear.image.ClassHashes;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.ControlFile;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.launch.Launcher;
import io.dogear.store.Checkpoint;
import io.dogear.store.CheckpointEntry;
import io.dogear.store.CheckpointLocator;
import io.dogear.store.SupersededException;
import io.dogear.store.disk.IoRetry;
import io.dogear.store.disk.PrivateFiles;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Chooses where each attempt starts, and takes the job's files back to there.
 *
 * <p>A job starts from zero only if it has never had a checkpoint, and says so if it ran before.
 * {@code --from} and {@code --fresh} say where a job begins, so a command that is repeated to carry
 * the job on does not obey them again.
 */
final class RestartSelector {
  private static final String COMMAND = "command";
  private static final String FROM = "from";

  private final JobSettings settings;
  private final CheckpointCatalog archive;
  private final Launcher launcher;
  private final JobOutput output;
  private final EventJournal journal;

  /** Kept here as well as marked, since the disk may be full. */
  private final Map<Path, String> condemned = new LinkedHashMap<>();

  /** Takes back what the last restart changed, from the top down. */
  private final Deque<IoRetry.RepeatableChange> reversal = new ArrayDeque<>();

  private boolean toldOfRollback;

  /** The checkpoint that the user named, which is the last resort. */
  private @Nullable Checkpoint origin;

  RestartSelector(
      JobSettings settings,
      CheckpointCatalog archive,
      Launcher launcher,
      JobOutput output,
      EventJournal journal) {
    this.settings = settings;
    this.archive = archive;
    this.launcher = launcher;
    this.output = output;
    this.journal = journal;
  }

  /** The checkpoint for a supervisor's first attempt, or null for the program's start. */
  @Nullable Checkpoint first() throws IOException {
    JobSettings.Start start = settings.start();
    String from = start.from();
    if (!start.fresh() && from == null) {
      boolean resumes = !archive.store().resumable().isEmpty() || wasCutShort();
      return resumes ? next() : startOver();
    }
    if ((!start.fresh() || start.requeued()) && archive.isThisCommandUnderWay()) {
      journal.announce(
          "continuing",
          start.fresh()
              ? "this batch job was requeued, so it goes on in spite of --fresh"
              : "this command has come further than " + from + "; add --fresh to go back there",
          Map.of());
      return next();
    }
    return from == null ? startOver() : startFrom(from);
  }

  private @Nullable Checkpoint startOver() throws IOException {
    OutputRollback printed = output.planNewRun();
    PrivateFiles.remove(archive.job().unfinished().file());
    archive.epoch().startOver();
    archive.files().startAfresh();
    tell(printed.apply());
    markUnfinished();
    return null;
  }

  private Checkpoint startFrom(String reference) throws IOException {
    Checkpoint named = CheckpointLocator.locate(archive.store(), reference);
    // It can't be fallen back from, so find any damage before the job's files are touched.
    named.verify();
    rollBackTo(named);
    JsonObject mark = archive.job().unfinished().read();
    markUnfinished();
    Runnable earlierRun = archive.epoch().startFrom(named);
    reversal.push(
        () -> {
          earlierRun.run();
          PrivateFiles.remove(archive.job().unfinished().file());
          if (mark != null) {
            archive.job().unfinished().create(mark);
          }
        });
    origin = named;
    return named;
  }

  private boolean wasCutShort() {
    return marked(FROM) != null || settings.subject().command().equals(marked(COMMAND));
  }

  private @Nullable String marked(String key) {
    JsonObject mark = archive.job().unfinished().read();
    return mark == null ? null : mark.getString(key);
  }

  private void markUnfinished() throws IOException {
    ControlFile mark = archive.job().unfinished();
    mark.create(
        JsonObject.builder()
            .value(COMMAND, settings.subject().command())
            .value(FROM, settings.start().from())
            .done());
    PrivateFiles.fsync(mark.file(), archive.job().directory());
  }

  /**
   * Notes that the program came to its own end, so that its files are the user's. A job that began
   * at a checkpoint and failed stays marked, since zero is still not where it starts.
   */
  void programEnded(boolean finished) {
    if (finished || marked(FROM) == null) {
      PrivateFiles.remove(archive.job().unfinished().file());
    }
  }

  /** The newest checkpoint that can be restored, or null if the job has not had one. */
  @Nullable Checkpoint next() throws IOException {
    reversal.clear();
    List<CheckpointEntry> entries = archive.store().resumable();
    for (CheckpointEntry entry : entries) {
      if (entry.markedBad() != null) {
        skip(entry.number(), entry.directory(), entry.markedBad());
      } else if (!condemned.containsKey(entry.directory())) {
        try {
          return rollBackTo(entry.open());
        } catch (DamagedDataException e) {
          condemn(entry.number(), entry.directory(), String.valueOf(e.getMessage()));
        }
      }
    }
    if (origin != null && !condemned.containsKey(origin.directory())) {
      return rollBackTo(origin);
    }
    String from = settings.start().from();
    if (origin == null && from != null) {
      return startFrom(from);
    }
    if (!entries.isEmpty() || origin != null) {
      throw new RestartRefusedException(
          "no checkpoint in "
              + archive.store().directory()
              + " can be restored, and nothing was deleted. Use --from to try one again, or"
              + " --fresh to start from zero");
    }
    if (marked(FROM) != null) {
      throw new RestartRefusedException(
          "this job began with --from "
              + marked(FROM)
              + " and has no checkpoint of its own. Give that again, or --fresh to start from zero");
    }
    journal.announce(
        "from-zero",
        "there is no checkpoint yet, so the job starts again from the beginning",
        Map.of());
    OutputRollback printed = output.planToStart();
    apply(archive.files().toStart(), printed);
    return null;
  }

  /** The way back from a checkpoint that this has chosen, or null if there is none. */
  RestartPolicy.@Nullable Retreat retreatFrom(Checkpoint chosen) {
    List<CheckpointEntry> entries = archive.store().resumable();
    int place =
        entries.stream().map(CheckpointEntry::directory).toList().indexOf(chosen.directory());
    if (place < 0) {
      return null;
    }
    boolean began = origin != null && origin.directory().equals(chosen.directory());
    String before =
        entries.stream()
            .skip(place + 1L)
            .filter(entry -> entry.markedBad() == null)
            .map(entry -> Long.toString(entry.number()))
            .findFirst()
            .orElse(began ? null : settings.start().from());
    return before == null ? null : new RestartPolicy.Retreat(before, place == 0);
  }

  /** Never tries this checkpoint again. */
  void condemn(long number, Path directory, String reason) {
    skip(number, directory, reason);
    try {
      // Another job's checkpoint may have the number of one of ours.
      if (archive.store().list().stream()
          .map(CheckpointEntry::directory)
          .anyMatch(directory::equals)) {
        archive.epoch().markBad(number, reason);
      }
    } catch (UncheckedIOException e) {
      // A later supervisor finds the fault again by itself.
    }
  }

  private void skip(long number, Path directory, String reason) {
    if (condemned.putIfAbsent(directory, reason) == null) {
      journal.announce(
          "unrestorable",
          "checkpoint " + number + " can't be restored: " + reason,
          Map.of("checkpoint", number, "reason", reason));
    }
  }

  private Checkpoint rollBackTo(Checkpoint checkpoint) throws IOException {
    checkpoint.checkRestorable();
    settings.subject().checkOwns(checkpoint, settings.start().from() != null);
    List<PartSource> ranks = checkpoint.partsByRank();
    for (String line : launcher.checkInput(checkpoint, settings.start().from() != null)) {
      journal.announce("warning", line, Map.of());
    }
    OutputRollback printed = output.planTo(checkpoint);
    Path holder = checkpoint.jobDirectory();
    Path journalHint = holder == null ? null : new JobFiles(holder).fileJournals();
    apply(archive.files().toCheckpoint(ranks, journalHint), printed);
    journal.announce(
        "resuming",
        "resuming from checkpoint "
            + checkpoint.number()
            + settings.subject().differenceFrom(checkpoint),
        Map.of("checkpoint", checkpoint.number()));
    return checkpoint;
  }

  /**
   * Copies out what each rank needs before it may run as much code as opening a checkpoint takes.
   */
  static void handOutHashes(Checkpoint checkpoint, AttemptFiles files) throws IOException {
    for (int rank = 0; rank < checkpoint.ranks(); rank++) {
      try {
        PartSource parts = checkpoint.parts(rank);
        if (parts.has(ClassHashes.JDK_PART)) {
          Path file = files.hashes(rank);
          byte[] hashes = SmallParts.read(parts, ClassHashes.JDK_PART);
          IoRetry.run(() -> Files.write(file, hashes));
        }
      } catch (DamagedDataException e) {
        // The rank reads the part again, and reports this like any other damage.
      }
    }
  }

  /** Follows the rollback of the program's files with that of its output. */
  private void apply(List<String> fileLines, OutputRollback printed) throws IOException {
    reversal.clear();
    reversal.push(archive.files()::revert);
    tell(fileLines);
    List<String> outputLines = printed.apply();
    reversal.push(printed::revert);
    tell(outputLines);
    toldOfRollback = !fileLines.isEmpty() || !outputLines.isEmpty();
  }

  /** Notes that the attempt has got somewhere, so that its rollback stands. */
  void confirm() {
    reversal.clear();
    try {
      archive.files().confirm();
    } catch (UncheckedIOException | DamagedDataException e) {
      // What the journal no longer needs is deleted at the next restart instead.
    }
  }

  /**
   * Takes back the last rollback, because the restart has been refused after all. No process of the
   * attempt may be alive.
   *
   * @return false if there was none to take back
   */
  boolean revert() {
    if (reversal.isEmpty()) {
      return false;
    }
    try {
      while (!reversal.isEmpty()) {
        reversal.pop().run();
      }
      if (toldOfRollback) {
        journal.announce(
            "reverted",
            "the restart can't go on, so the job's files are again as they were before it",
            Map.of());
      }
    } catch (IOException
        | UncheckedIOException
        | RestartRefusedException
        | DamagedDataException
        | SupersededException e) {
      reversal.clear();
      journal.announce(
          "warning",
          "the job's files stay as they were at the checkpoint: " + e.getMessage(),
          Map.of());
    }
    return true;
  }

  private void tell(List<String> lines) {
    for (String line : lines) {
      journal.announce("rolled-back", line, Map.of());
    }
  }
}
