package io.dogear.recovery.supervisor;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.ckpt.clock.JobClock;
import io.dogear.ckpt.declared.saved.DeclaredCatalog;
import io.dogear.image.ClassHashes;
import io.dogear.image.JvmImage;
import io.dogear.image.change.Change;
import io.dogear.image.change.ChangeReport;
import io.dogear.image.change.Migration;
import io.dogear.image.loader.Program;
import io.dogear.image.settings.JvmOptions;
import io.dogear.image.settings.ResumedSettings;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.AttemptSpec;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.RolledBackPaths;
import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.launch.Launcher;
import io.dogear.recovery.launch.RankProcesses;
import io.dogear.store.Checkpoint;
import io.dogear.store.disk.IoRetry;
import io.dogear.store.disk.PrivateFiles;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Writes the files of an attempt, and has the launcher start its ranks. */
final class AttemptStarter {
  private final JobSettings settings;
  private final CheckpointCatalog catalog;
  private final ProgramCopies copies;
  private final CheckpointFit fit;
  private final Launcher launcher;
  private final LocalStorage local;
  private final EventJournal journal;

  /** Since this supervisor began, because an attempt may fail before it has reached a host. */
  private final Set<Path> rolledBack = new TreeSet<>();

  private boolean launchedBefore;

  AttemptStarter(
      JobSettings settings,
      CheckpointCatalog catalog,
      ProgramCopies copies,
      CheckpointFit fit,
      Launcher launcher,
      LocalStorage local,
      EventJournal journal) {
    this.settings = settings;
    this.catalog = catalog;
    this.copies = copies;
    this.fit = fit;
    this.launcher = launcher;
    this.local = local;
    this.journal = journal;
  }

  /**
   * Starts all ranks or none, in the catalog's present epoch.
   *
   * @param resumed null to start the program from zero
   * @param output the folder for the ranks' output, or null for the supervisor's own streams
   * @param wake is run, on any thread, when a process ends
   */
  Attempt start(
      @Nullable Checkpoint resumed,
      @Nullable Path output,
      List<ScriptedCheckpoint> script,
      Runnable wake)
      throws IOException {
    long epoch = catalog.epoch().number();
    AttemptFiles files = new AttemptFiles(catalog.job().attempts().resolve(Long.toString(epoch)));
    AttemptSpec spec =
        new AttemptSpec(
            copies.invocation,
            fit.conventionFor(resumed, doubt -> journal.announce("warning", doubt)),
            JobClock.launching(resumed == null ? List.of() : resumed.partsByRank()),
            settings.spec().ranks,
            catalog.job(),
            catalog.epoch().workDirectory(),
            resumed == null ? null : resumed.directory(),
            output,
            script,
            settings.limits().lease(),
            local.plan(resumed, files));
    try {
      files.create(spec);
      rolledBack.addAll(catalog.files().rolledBackPaths());
      new RolledBackPaths(files).write(rolledBack);
      if (resumed != null) {
        handOutHashes(resumed, files);
        handOutOptions(resumed, files);
        recordChanges(resumed);
      } else {
        copies.acceptedChanges.forget();
      }
      if (!launchedBefore) {
        copies.launched();
        launchedBefore = true;
      }
      RankProcesses processes = launcher.launch(spec, files, wake);
      journal.note("launched", "launched " + settings.spec().command(), Map.of("epoch", epoch));
      return new Attempt(files, processes, spec, settings.limits().frozenAfter());
    } catch (IOException | RuntimeException e) {
      PrivateFiles.remove(files.directory());
      throw e;
    }
  }

  /** A rank must adopt its identity hashes before it runs the code that opens a checkpoint. */
  private static void handOutHashes(Checkpoint checkpoint, AttemptFiles files) throws IOException {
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

  /** Gives the ranks the JVM options that their checkpoint had and the command lacks. */
  private void handOutOptions(Checkpoint resumed, AttemptFiles files) throws IOException {
    Program program = copies.program;
    boolean declared = DeclaredCatalog.isIn(resumed.parts(0));
    if (!declared) {
      JvmImage.checkRolledBack(program, resumed.partsByRank());
    }
    ResumedSettings saved = fit.settingsOf(resumed);
    PrivateFiles.create(files.keptOptions());
    JvmOptions options = saved.kept();
    Migration migration = fit.accepted().migration();
    if (!migration.isEmpty()) {
      IoRetry.run(() -> Files.write(files.migration(), migration.toBytes()));
      options
          .properties()
          .put(Migration.FILE_PROPERTY, files.migration().toAbsolutePath().toString());
    }
    Files.write(files.keptOptions(), options.toArgumentFile());
    if (!launchedBefore) {
      tell("the job keeps the JVM options that this command leaves off: ", saved.keptNames());
      if (declared) {
        tell(
            "the job goes on with other settings: ",
            saved.changes(program).values().stream().map(Change::summary).toList());
      } else {
        tell(
            "the program has already listed its system properties, so the job goes on without these new ones: ",
            saved.ignored(program).stream()
                .map("-D"::concat)
                .filter(name -> !migration.settings().contains(name))
                .toList());
      }
    }
  }

  /** Tells of the changes that the job goes on with, and remembers that they are accepted. */
  private void recordChanges(Checkpoint resumed) throws IOException {
    List<Change> changes = fit.accepted().changes();
    boolean areNew = !copies.acceptedChanges.unknownAmong(changes).isEmpty();
    if (areNew || (!changes.isEmpty() && !launchedBefore)) {
      copies.acceptedChanges.add(changes);
      journal.announce(
          "changes-accepted",
          "the job goes on with what has changed since checkpoint %d%s:%s"
              .formatted(
                  resumed.number(),
                  areNew ? "" : ", as accepted before",
                  ChangeReport.lines(changes)),
          Map.of(
              "checkpoint", resumed.number(),
              "changes", changes.stream().map(Change::detail).distinct().toList()));
    }
  }

  private void tell(String heading, List<String> items) {
    if (!items.isEmpty()) {
      journal.announce("settings", heading + String.join(", ", items));
    }
  }
}
