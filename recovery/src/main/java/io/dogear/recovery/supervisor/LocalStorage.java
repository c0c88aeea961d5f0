package io.dogear.recovery.supervisor;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.ControlFile;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.LocalFilesRecord;
import io.dogear.recovery.control.LocalSpec;
import io.dogear.recovery.launch.Launcher;
import io.dogear.recovery.rank.DiskCollector;
import io.dogear.store.Checkpoint;
import io.dogear.store.LocalCheckpoints;
import io.dogear.store.LocalOnlyException;
import io.dogear.store.SupersededException;
import io.dogear.store.disk.PrivateFiles;
import io.dogear.store.local.LocalLayout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A job's use of its hosts' own disks, across attempts. Even a command without {@code --local-dir}
 * resumes from the local files of an earlier command, and removes them at its end.
 */
final class LocalStorage {
  private final JobSettings settings;
  private final CheckpointCatalog catalog;
  private final Launcher launcher;
  private final CheckpointSchedule schedule;
  private final EventJournal journal;

  private @Nullable LocalFilesRecord record;
  private @Nullable LocalLevel level;
  private boolean hasLaunched;
  private boolean hasRun;
  private boolean areHostsRecorded;

  LocalStorage(
      JobSettings settings,
      CheckpointCatalog catalog,
      Launcher launcher,
      CheckpointSchedule schedule,
      EventJournal journal) {
    this.settings = settings;
    this.catalog = catalog;
    this.launcher = launcher;
    this.schedule = schedule;
    this.journal = journal;
  }

  /** The present attempt's use of the disks, or null if it has none. */
  @Nullable LocalLevel level() {
    return level;
  }

  private LocalFilesRecord record() throws IOException {
    if (record == null) {
      record = LocalFilesRecord.read(catalog.job(), line -> journal.announce("warning", line));
    }
    return record;
  }

  /** Decides what a new attempt's ranks do with the disks. Gives null if they do nothing. */
  @Nullable LocalSpec plan(@Nullable Checkpoint resumed, AttemptFiles files) throws IOException {
    hasLaunched = true;
    LocalLayout layout = resumed != null && isOwn(resumed) ? resumed.layout() : null;
    JobSettings.Local chosen = settings.local();
    Path directory =
        chosen != null ? chosen.directory() : layout == null ? null : layout.root().getParent();
    if (directory == null) {
      level = null;
      return null;
    }
    Path root = record().claimIn(directory);
    areHostsRecorded = false;
    LocalSpec spec = new LocalSpec(root, chosen != null, !hasRun, layout != null);
    int setSize = chosen == null ? 0 : chosen.setSize();
    level = new LocalLevel(spec, setSize, files, resumed, catalog, schedule, journal);
    return spec;
  }

  private boolean isOwn(Checkpoint checkpoint) {
    Path holder = checkpoint.jobDirectory();
    return holder != null && catalog.job().isSameAs(new JobFiles(holder));
  }

  /** Does what is due while all ranks run, and says whether a copy has just been committed. */
  boolean advance(long now, boolean isStopping) {
    hasRun = true;
    if (level == null) {
      return false;
    }
    boolean hasCopied = level.advance(now, isStopping);
    LocalLayout disks = areHostsRecorded ? null : level.disks();
    if (disks != null) {
      areHostsRecorded = true;
      try {
        record().addHosts(disks.root(), disks.hosts());
      } catch (IOException e) {
        // The record's hosts only serve a warning of files that are left.
      }
    }
    return hasCopied;
  }

  void attemptEnded() {
    if (level != null) {
      level.attemptEnded();
      level = null;
    }
  }

  /**
   * Brings a checkpoint into the job directory while no rank is running, unless it is there.
   *
   * @throws DamagedDataException if the hosts no longer have the checkpoint
   * @throws RestartRefusedException if the checkpoint is another job's, or the hosts did not answer
   */
  Checkpoint collect(Checkpoint checkpoint) throws IOException {
    if (checkpoint.isInJobDirectory()) {
      return checkpoint;
    } else if (!isOwn(checkpoint)) {
      throw new LocalOnlyException(checkpoint.number());
    }
    journal.announce(
        "restoring",
        "copying checkpoint "
            + checkpoint.number()
            + " from the hosts' own disks to the job directory");
    long begunAt = System.nanoTime();
    LocalCheckpoints local = catalog.epoch().local();
    LocalCheckpoints.Copy copy = local.beginCopy(checkpoint);
    Path directory = newTaskDirectory();
    try {
      ControlFile order = new ControlFile(directory.resolve("order"));
      order.create(BackgroundCopy.orderFor(copy).toJson());
      launcher.collectLocalFiles(order, checkpoint, settings.limits().checkpointTimeout());
      Path loss = copy.directory().resolve(DiskCollector.LOSS_FILE);
      if (Files.exists(loss)) {
        throw new DamagedDataException(Files.readString(loss));
      } else if (!local.isComplete(copy)) {
        throw new RestartRefusedException(
            "the hosts did not copy checkpoint %d to the job directory. Check the space there, and that the launcher reaches the hosts"
                .formatted(checkpoint.number()));
      }
      Checkpoint copied = local.commitCopy(copy);
      BackgroundCopy.noteCopy(journal, copied, System.nanoTime() - begunAt);
      return copied;
    } finally {
      PrivateFiles.remove(directory);
      local.abandonCopy(copy);
    }
  }

  /**
   * Copies the checkpoint that the job would resume from, if it can, before the job goes on from
   * another. That checkpoint's local files are about to be deleted.
   */
  void collectResumePoint() throws IOException {
    Checkpoint newest = catalog.store().newestResumable();
    try {
      Checkpoint _ = newest == null ? null : collect(newest);
    } catch (DamagedDataException | RestartRefusedException e) {
      journal.announce(
          "warning", "warning: the job's newest checkpoint is given up: " + e.getMessage());
    }
  }

  /** A successor removes this directory too, as it does an attempt's. */
  private Path newTaskDirectory() throws IOException {
    Path directory = catalog.job().attempts().resolve("task-" + PrivateFiles.randomName());
    PrivateFiles.makeDirectories(directory);
    return directory;
  }

  /**
   * Removes the local files at the end of the command. They stay if the job would resume from a
   * checkpoint that is nowhere else, and that can't be copied now.
   *
   * @param mayCopy whether there is time to copy such a checkpoint to the job directory
   */
  void finish(boolean mayCopy) {
    try {
      if (!hasLaunched
          || record().roots().isEmpty()
          || !catalog.epoch().isCurrent()
          || !securesResumePoint(mayCopy)) {
        return;
      }
      catalog.epoch().local().all().forEach(catalog.epoch().local()::release);
      for (Map.Entry<Path, Set<String>> root : record().roots().entrySet()) {
        remove(root.getKey(), root.getValue());
      }
      record().forgetRoots();
    } catch (IOException
        | UncheckedIOException
        | RestartRefusedException
        | DamagedDataException
        | SupersededException e) {
      for (Path root : record == null ? Set.<Path>of() : record.roots().keySet()) {
        journal.announce(
            "warning",
            "warning: the job's files stay in %s on its hosts: %s".formatted(root, e.getMessage()));
      }
    }
  }

  private boolean securesResumePoint(boolean mayCopy) throws IOException {
    Checkpoint newest = catalog.store().newestResumable();
    if (newest == null || newest.isInJobDirectory()) {
      return true;
    } else if (!mayCopy) {
      journal.announce(
          "warning",
          ("checkpoint %d is only on the hosts' own disks, so its files stay in %s until the job is"
                  + " run again. On other hosts, the job resumes from the job directory's newest checkpoint")
              .formatted(newest.number(), requireNonNull(newest.layout()).root()));
      return false;
    }
    try {
      Checkpoint _ = collect(newest);
      return true;
    } catch (DamagedDataException e) {
      // A host that did not answer just now may be back for the next command.
      throw new RestartRefusedException(
          "checkpoint " + newest.number() + " could not be copied: " + e.getMessage());
    }
  }

  private void remove(Path root, Set<String> hosts) throws IOException {
    Path directory = newTaskDirectory();
    try {
      Set<String> missed = new TreeSet<>(hosts);
      launcher.removeLocalFiles(root, directory).forEach(missed::remove);
      if (!missed.isEmpty()) {
        journal.announce(
            "warning",
            "warning: this command did not reach %s, where %s may be left. You can delete that directory"
                .formatted(String.join(", ", missed), root));
      }
    } finally {
      PrivateFiles.remove(directory);
    }
  }
}
