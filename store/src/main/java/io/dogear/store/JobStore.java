package io.dogear.store;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.store.JobLedger.Kind;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.IoRetry;
import io.dogear.store.disk.RetryingFiles;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The checkpoints in a job directory. Anyone may read them at any time; a supervisor changes them
 * only through the {@link Epoch} that it has claimed.
 */
public final class JobStore {
  private static final String CHECKPOINTS = "checkpoints";
  private static final String EPOCHS = "epochs";
  private static final String LEDGER = "ledger";
  private static final List<String> LAYOUT = List.of(CHECKPOINTS, EPOCHS, LEDGER);

  /** Begins the name of a checkpoint that the user is removing. */
  static final String REMOVING = ".removing-";

  final FileLayer disk;
  final Path checkpoints;
  final JobLedger ledger;
  private final Path directory;
  private final EpochClaims claims;

  JobStore(FileLayer disk, Path directory) {
    this.disk = disk;
    this.directory = directory;
    this.checkpoints = directory.resolve(CHECKPOINTS);
    this.ledger = new JobLedger(disk, directory.resolve(LEDGER));
    this.claims = new EpochClaims(disk, directory.resolve(EPOCHS));
  }

  /**
   * Opens a job directory in order to run in it, and makes it if need be.
   *
   * @throws RestartRefusedException if another user could have written it
   */
  public static JobStore create(Path directory) {
    Path absolute = directory.toAbsolutePath();
    try {
      PrivateAccess.makeJobDirectory(RetryingFiles.INSTANCE, absolute);
      PrivateAccess.closeAgain(RetryingFiles.INSTANCE, absolute, layoutOf(absolute));
      return create(RetryingFiles.INSTANCE, absolute);
    } catch (IOException e) {
      throw DiskErrors.cannot("use " + absolute + " as a job directory", e);
    }
  }

  static JobStore create(FileLayer disk, Path directory) throws IOException {
    PrivateAccess.require(disk, directory);
    List<String> present = disk.list(directory);
    for (String name : LAYOUT) {
      try {
        disk.makeDirectory(directory.resolve(name), FileLayer.PRIVATE_DIRECTORY);
      } catch (FileAlreadyExistsException e) {
        PrivateAccess.require(disk, directory.resolve(name));
      }
    }
    if (!present.containsAll(LAYOUT)) {
      disk.fsync(directory);
    }
    return new JobStore(disk, directory);
  }

  /**
   * Opens a job directory in order to look at it.
   *
   * @throws RestartRefusedException if no job has run there
   */
  public static JobStore open(Path directory) {
    Path absolute = directory.toAbsolutePath();
    if (!isJobDirectory(absolute)) {
      throw new RestartRefusedException(
          Files.exists(absolute)
              ? absolute + " is not a job directory, or you may not read it"
              : "there is no job directory " + absolute);
    }
    return new JobStore(RetryingFiles.INSTANCE, absolute);
  }

  /** Whether this is one checkpoint's own directory, in a job directory or copied out of one. */
  public static boolean isCheckpointDirectory(Path directory) {
    return exists(directory.resolve(Manifest.FILE)) && !isJobDirectory(directory);
  }

  /** The paths in a job directory that are the store's. */
  public static List<Path> layoutOf(Path directory) {
    return LAYOUT.stream().map(directory::resolve).toList();
  }

  /** Whether a store was made here. A directory that is merely named as one of its own is not. */
  public static boolean isIn(Path directory) {
    return layoutOf(directory).stream().allMatch(JobStore::isDirectory)
        || new JobStore(RetryingFiles.INSTANCE, directory).holdsManifest();
  }

  private boolean holdsManifest() {
    return isDirectory(checkpoints)
        && list().stream().anyMatch(entry -> exists(entry.directory().resolve(Manifest.FILE)));
  }

  static boolean isJobDirectory(Path directory) {
    return LAYOUT.stream().anyMatch(name -> isDirectory(directory.resolve(name)));
  }

  private static boolean exists(Path path) {
    return stat(path) != null;
  }

  private static boolean isDirectory(Path path) {
    FileStatus status = stat(path);
    return status != null && status.isDirectory();
  }

  private static @Nullable FileStatus stat(Path path) {
    try {
      return RetryingFiles.INSTANCE.targetStatus(path);
    } catch (IOException e) {
      if (IoRetry.mayPass(e)) {
        throw DiskErrors.cannot("read " + path, e);
      }
      return null;
    }
  }

  /** The checkpoints of the job that has this work directory, epochs/NUMBER/TOKEN. */
  static Path checkpointsOf(Path work) {
    return requireNonNull(requireNonNull(work.getParent()).getParent()).resolveSibling(CHECKPOINTS);
  }

  /** The job directory, as an absolute path. */
  public Path directory() {
    return directory;
  }

  /** The newest epoch that was claimed, or 0. */
  public long epoch() {
    try {
      return claims.newest();
    } catch (IOException e) {
      throw DiskErrors.cannot("read " + directory, e);
    }
  }

  /**
   * Claims the epoch after one whose owner the caller takes for dead. Should that owner be alive,
   * it can change nothing from now on.
   *
   * @throws SupersededException if someone else claimed it first
   */
  public Epoch claim(long seenEpoch) {
    try {
      Path work = claims.claim(seenEpoch + 1);
      if (work == null) {
        throw lostBy(seenEpoch);
      }
      return new Epoch(this, seenEpoch + 1, work);
    } catch (IOException e) {
      throw DiskErrors.cannot("claim " + directory, e);
    }
  }

  /** Says why the owner of this epoch has no work directory, or can't claim the next epoch. */
  SupersededException lostBy(long epoch) {
    return epoch() > epoch
        ? SupersededException.byAnother(directory)
        : SupersededException.byDeletion(directory);
  }

  /** Whether a claim of this store's failed half-way, and may have fenced the epoch before it. */
  boolean hasUnfinishedClaim() {
    return claims.isUnfinished();
  }

  /** All checkpoints, oldest first. */
  public List<CheckpointEntry> list() {
    try {
      return entries();
    } catch (IOException e) {
      throw DiskErrors.cannot("read " + directory, e);
    }
  }

  /**
   * The checkpoints that the unfinished run could resume from, newest first, with those that are
   * bad, damaged or missing among them. Only if there are none may the job start from zero.
   */
  public List<CheckpointEntry> resumable() {
    try {
      // The ledger comes first: a checkpoint is in place before the ledger speaks of it.
      long committed = ledger.get(Kind.COMMITTED)[0];
      Run run = run();
      List<CheckpointEntry> all = entries();
      List<CheckpointEntry> resumable = new ArrayList<>();
      for (CheckpointEntry entry : all) {
        if (entry.number() > run.after()) {
          resumable.addFirst(entry);
        }
      }
      long newest = resumable.isEmpty() ? run.after() : resumable.getFirst().number();
      if (committed > Math.max(newest, ledger.get(Kind.REMOVED)[0])) {
        resumable.addFirst(entry(committed, null));
      }
      if (run.origin() != 0) {
        CheckpointEntry origin = match(all, Long.toString(run.origin()));
        // Once the run has checkpoints of its own, the user may remove the one it started from.
        if (origin != null || resumable.isEmpty()) {
          resumable.add(origin != null ? origin : entry(run.origin(), null));
        }
      }
      return resumable;
    } catch (IOException e) {
      throw DiskErrors.cannot("read " + directory, e);
    }
  }

  /**
   * The checkpoint with this number, or the newest with this name.
   *
   * @throws RestartRefusedException if there is none
   */
  public CheckpointEntry find(String numberOrName) {
    CheckpointEntry entry = match(list(), numberOrName);
    if (entry == null) {
      List<String> known = list().stream().map(JobStore::label).toList();
      throw new RestartRefusedException(
          "%s has no checkpoint '%s'. It has %s."
              .formatted(
                  directory, numberOrName, known.isEmpty() ? "none" : String.join(", ", known)));
    }
    return entry;
  }

  /**
   * The newest checkpoint that is not known to be bad or damaged, and that this host can read.
   *
   * @throws RestartRefusedException if there is none
   */
  public Checkpoint newest() {
    return newest(each -> each.isInJobDirectory() || each.readableRanks().size() == each.ranks());
  }

  /** As {@link #newest()}, among the checkpoints that do not depend on the hosts' own disks. */
  Checkpoint newestInJobDirectory() {
    return newest(Checkpoint::isInJobDirectory);
  }

  private Checkpoint newest(Predicate<Checkpoint> usable) {
    List<CheckpointEntry> entries = list();
    Checkpoint checkpoint = firstGood(entries.reversed(), usable);
    if (checkpoint == null) {
      Checkpoint elsewhere = firstGood(entries.reversed(), _ -> true);
      if (elsewhere != null) {
        throw new LocalOnlyException(elsewhere.number());
      }
      throw new RestartRefusedException(
          directory + (entries.isEmpty() ? " has no checkpoint" : " has only damaged checkpoints"));
    }
    return checkpoint;
  }

  /** The first of {@link #resumable} that is not known to be bad or damaged, if any. */
  public @Nullable Checkpoint newestResumable() {
    return firstGood(resumable(), _ -> true);
  }

  /** As {@link #newestResumable}, for the case that all the hosts' own disks are lost. */
  public @Nullable Checkpoint newestResumableInJobDirectory() {
    return firstGood(resumable(), Checkpoint::isInJobDirectory);
  }

  private static @Nullable Checkpoint firstGood(
      List<CheckpointEntry> entries, Predicate<Checkpoint> usable) {
    for (CheckpointEntry entry : entries) {
      Checkpoint checkpoint = entry.openIfGood();
      if (checkpoint != null && usable.test(checkpoint)) {
        return checkpoint;
      }
    }
    return null;
  }

  /** Deletes a checkpoint at the user's wish. No other is harmed, and the job may be running. */
  public void remove(CheckpointEntry entry) {
    try {
      ledger.put(directory.resolve(LEDGER), Kind.REMOVED, entry.number());
      ledger.fsync();
      Path trash = checkpoints.resolve(REMOVING + entry.number());
      disk.rename(entry.directory(), trash);
      disk.fsync(checkpoints);
      disk.deleteTree(trash);
    } catch (IOException e) {
      throw DiskErrors.cannot("remove checkpoint " + entry.number(), e);
    }
  }

  /**
   * The checkpoints of one run are those numbered above {@code after}, and its origin.
   *
   * @param origin the checkpoint in this directory that it started from, or 0
   */
  record Run(long count, long after, long origin) {}

  Run run() throws IOException {
    long[] run = ledger.get(Kind.RUN);
    return new Run(run[0], run[1], run[2]);
  }

  CheckpointEntry entry(long number, @Nullable String name) {
    return new CheckpointEntry(disk, checkpoints, number, name);
  }

  List<CheckpointEntry> entries() throws IOException {
    List<CheckpointEntry> entries = new ArrayList<>();
    for (String name : disk.list(checkpoints)) {
      CheckpointEntry entry = CheckpointEntry.parse(disk, checkpoints, name);
      if (entry != null) {
        entries.add(entry);
      }
    }
    entries.sort((one, other) -> Long.compare(one.number(), other.number()));
    return entries;
  }

  static @Nullable CheckpointEntry match(List<CheckpointEntry> entries, String numberOrName) {
    for (CheckpointEntry entry : entries.reversed()) {
      if (numberOrName.equals(entry.name()) || numberOrName.equals("" + entry.number())) {
        return entry;
      }
    }
    return null;
  }

  private static String label(CheckpointEntry entry) {
    return entry.number() + (entry.name() == null ? "" : " (" + entry.name() + ")");
  }
}
