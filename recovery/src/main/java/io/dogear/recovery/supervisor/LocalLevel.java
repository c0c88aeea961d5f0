package io.dogear.recovery.supervisor;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.ckpt.cut.DeclineReason;
import io.dogear.messaging.transport.foreign.SideChannel;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.DiskOrders;
import io.dogear.recovery.control.DiskReport;
import io.dogear.recovery.control.DiskReport.Task;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.LocalSpec;
import io.dogear.store.Checkpoint;
import io.dogear.store.local.LocalLayout;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs one attempt's checkpoints on the hosts' own disks: has each draft protected by parity, has
 * the newest checkpoint copied to the job directory, and says which local files may go.
 *
 * <p>A disk that fails never leaves the job unprotected. The draft is completed in the job
 * directory, and if even that fails, the next draft goes straight there.
 */
final class LocalLevel {
  /** The newest checkpoint, and the one before, which is also the base of the next. */
  private static final int KEPT = 2;

  private final LocalSpec spec;
  private final int setSize;
  private final CheckpointCatalog catalog;
  private final CheckpointSchedule schedule;
  private final EventJournal journal;
  private final DiskKeepers keepers;
  private final BackgroundCopy copy;

  /** The checkpoints that have files on the disks, by number. */
  private final TreeMap<Long, Checkpoint> kept = new TreeMap<>();

  private @Nullable Checkpoint resumed;

  /** The newest checkpoint, while that is not in the job directory. */
  private @Nullable Checkpoint uncopied;

  /** The disks, once all keepers have reported and can take checkpoints. */
  private @Nullable LocalLayout disks;

  private boolean hasStarted;

  /** Whether a disk has failed a draft, and no draft has been protected since. */
  private boolean isFailing;

  private boolean skipsDisks;
  private long draft;
  private long protect;
  private long copyDraft;
  private long settled;

  LocalLevel(
      LocalSpec spec,
      int setSize,
      AttemptFiles files,
      @Nullable Checkpoint resumed,
      CheckpointCatalog catalog,
      CheckpointSchedule schedule,
      EventJournal journal) {
    this.spec = spec;
    this.setSize = setSize;
    this.resumed = spec.restores() ? resumed : null;
    this.catalog = catalog;
    this.schedule = schedule;
    this.journal = journal;
    this.keepers = new DiskKeepers(files);
    this.copy = new BackgroundCopy(catalog, keepers, schedule, journal);
  }

  /**
   * Does what is due while all ranks run.
   *
   * @param isStopping whether the job's last checkpoint is being written to the shared disk
   * @return whether a checkpoint has just reached the job directory
   */
  boolean advance(long now, boolean isStopping) {
    if (!hasStarted && !(keepers.haveReported() && start())) {
      return false;
    }
    if (isStopping) {
      copy.cancel();
    }
    Checkpoint copied = copy.advance(isStopping ? null : uncopied, now);
    followRepairs();
    if (copied != null) {
      kept.put(copied.number(), copied);
      uncopied = uncopied != null && uncopied.number() > copied.number() ? uncopied : null;
      releaseAllBut(KEPT);
      // The next copy begins at once, so that the shared disk is never idle while one is due.
      Checkpoint _ = copy.advance(uncopied, now);
    }
    order();
    return copied != null;
  }

  private boolean start() {
    try {
      takeOverCheckpoints();
    } catch (UncheckedIOException e) {
      return false;
    }
    hasStarted = true;
    List<DiskReport> reports = keepers.reports();
    DiskReport failing =
        reports.stream().filter(report -> !report.problem().isEmpty()).findFirst().orElse(null);
    if (failing != null) {
      journal.announce(
          "warning",
          "warning: checkpoints go straight to the job directory, because %s %s"
              .formatted(failing.disk().hosts().getFirst(), failing.problem()));
    } else if (spec.writes()) {
      disks =
          new LocalLayout(
              spec.root(), "", setSize, reports.stream().map(DiskReport::disk).toList());
      warnOfSharedDisk(disks);
    }
    schedule.useDisks(disks == null ? 0 : disks.disks().size());
    return true;
  }

  private void warnOfSharedDisk(LocalLayout layout) {
    List<String> hosts = layout.disks().getFirst().hosts();
    if (spec.mustExist() && layout.disks().size() == 1 && hosts.size() > 1) {
      journal.announce(
          "warning",
          ("warning: all %d hosts share %s, so it is not each host's own disk, and checkpoints"
                  + " there get no parity")
              .formatted(hosts.size(), spec.root().getParent()));
    }
  }

  /** Keeps the resumed checkpoint, and the one before it if that is likely to be whole. */
  private void takeOverCheckpoints() {
    Checkpoint from = resumed;
    LocalLayout layout = from == null ? null : requireNonNull(from.layout());
    boolean isWhole = layout != null && lostIn(found(layout)).isEmpty();
    for (Checkpoint each : catalog.epoch().local().all()) {
      if (from != null
          && (each.number() == from.number() || (isWhole && each.number() < from.number()))) {
        kept.put(each.number(), each);
      } else {
        catalog.epoch().local().release(each);
      }
    }
    uncopied = from == null || from.isInJobDirectory() ? null : from;
    if (from != null && layout != null && !isWhole) {
      announceRebuild(from, layout);
    }
  }

  private void announceRebuild(Checkpoint from, LocalLayout layout) {
    List<Integer> lost = lostIn(found(layout));
    List<Integer> rebuilt =
        lost.stream()
            .filter(disk -> layout.setOf(disk).size() > 1)
            .filter(disk -> layout.setOf(disk).stream().filter(lost::contains).count() == 1)
            .toList();
    if (!rebuilt.isEmpty()) {
      List<String> hosts =
          rebuilt.stream().flatMap(disk -> layout.disks().get(disk).hosts().stream()).toList();
      journal.announce(
          "rebuilding",
          "the files of checkpoint %d that were on %s are rebuilt from parity"
              .formatted(
                  from.number(),
                  String.join(", ", rebuilt.stream().map(layout::describe).toList())),
          Map.of("checkpoint", from.number(), "hosts", hosts));
    }
  }

  private LocalLayout found(LocalLayout layout) {
    Map<Integer, List<String>> hosts = new HashMap<>();
    for (DiskReport report : keepers.reports().reversed()) {
      report.held().forEach(portion -> hosts.put(portion, report.disk().hosts()));
    }
    return layout.foundOn(portion -> hosts.getOrDefault(portion, List.of()));
  }

  private static List<Integer> lostIn(LocalLayout layout) {
    return IntStream.range(0, layout.disks().size())
        .filter(disk -> layout.disks().get(disk).hosts().isEmpty())
        .boxed()
        .toList();
  }

  /** Keeps the resumed checkpoint's record of its hosts true, for {@code dogear list}. */
  private void followRepairs() {
    Checkpoint from = resumed;
    LocalLayout layout = from == null ? null : from.layout();
    if (from == null || layout == null || !kept.containsKey(from.number())) {
      return;
    }
    try {
      LocalLayout found = found(layout);
      if (!found.equals(layout)) {
        from = catalog.epoch().local().relocate(from, found);
      }
      resumed = copy.source() == null && uncopied == null ? null : from;
    } catch (UncheckedIOException | DamagedDataException e) {
      // A restart looks at the disks themselves, and not at the record.
      resumed = null;
    }
  }

  /** The disks that take this attempt's checkpoints, or null if there are none yet. */
  @Nullable LocalLayout disks() {
    return disks;
  }

  /** The disks for a new draft, or null if the draft is to go straight to the job directory. */
  @Nullable LocalLayout disksForDraft() {
    // A keeper that is stuck in an earlier draft would only hold this one up too.
    boolean isFree =
        (protect == 0 || keepers.progress(Task.PROTECT, "" + protect).isOver())
            && (copyDraft == 0 || keepers.progress(Task.COPY_DRAFT, "" + copyDraft).isOver());
    return isFree && !skipsDisks ? disks : null;
  }

  /** Notes that a draft has been begun on the disks. */
  void begun(long number) {
    draft = number;
  }

  /**
   * Takes a step with a draft whose ranks have all sealed their files, and says whether the draft
   * may commit.
   */
  boolean secure(PendingCheckpoint saved) throws CheckpointCommitter.Failure {
    long number = saved.number;
    if (number != draft) {
      return true;
    }
    if (protect != number && copyDraft != number) {
      String spill = catalog.epoch().propose(number, saved.receipts());
      if (spill != null || saved.needsJobDirectory()) {
        divert(number, spill);
      } else {
        protect = number;
      }
    } else if (copyDraft == number) {
      return hasCopiedDraft();
    } else {
      DiskKeepers.Progress progress = keepers.progress(Task.PROTECT, "" + number);
      if (progress.isOver() && progress.failure().isEmpty() && !saved.needsJobDirectory()) {
        isFailing = false;
        return true;
      } else if (progress.isOver()) {
        divert(number, progress.failure().isEmpty() ? null : progress.failure());
      }
    }
    saved.secures(copyDraft == number);
    order();
    return false;
  }

  private void divert(long number, @Nullable String fault) throws CheckpointCommitter.Failure {
    if (fault != null && fault.endsWith(SideChannel.CLOSING)) {
      throw new CheckpointCommitter.Failure(CheckpointCoordinator.ENDING);
    }
    copyDraft = number;
    if (fault != null && !isFailing) {
      isFailing = true;
      journal.announce(
          "warning",
          "warning: checkpoint %d goes straight to the job directory, because a host's own disk has failed it: %s"
              .formatted(number, fault));
    }
  }

  private boolean hasCopiedDraft() throws CheckpointCommitter.Failure {
    DiskKeepers.Progress progress = keepers.progress(Task.COPY_DRAFT, "" + copyDraft);
    if (!progress.failure().isEmpty()) {
      throw new CheckpointCommitter.Failure(
          "it could not be copied to the job directory: " + progress.failure());
    } else if (progress.isOver()) {
      catalog.epoch().draftIsCopied(copyDraft);
    }
    return progress.isOver();
  }

  /** The root to which a draft's ranks write, or null if they write to the job directory. */
  @Nullable Path rootOf(long number) {
    return number == draft ? spec.root() : null;
  }

  /** Has the next checkpoint avoid the disks, if they are why this draft has been declined. */
  void declined(long number, DeclineReason reason) {
    boolean wasSealed = protect == number || copyDraft == number;
    if (number == draft && (wasSealed || reason.blamesDisk())) {
      isFailing = true;
      skipsDisks = true;
    }
  }

  /** Notes the end of a draft, with the checkpoint that it has become, if any. */
  void ended(long number, @Nullable Checkpoint committed) {
    settled = Math.max(settled, number);
    boolean isInJobDirectory = committed != null && committed.isInJobDirectory();
    if (isInJobDirectory) {
      copy.cancel();
      uncopied = null;
      skipsDisks = false;
    } else if (committed != null) {
      kept.put(number, committed);
      uncopied = committed;
    }
    if (hasStarted) {
      // The older checkpoints may be what fills a disk, and would then fill it for ever.
      releaseAllBut(isInJobDirectory && isFailing ? 0 : KEPT);
      order();
    }
  }

  private void releaseAllBut(int newest) {
    Checkpoint source = copy.source();
    for (Checkpoint old : kept.descendingMap().values().stream().skip(newest).toList()) {
      if (source == null || source.number() != old.number()) {
        try {
          catalog.epoch().local().release(old);
          kept.remove(old.number());
        } catch (UncheckedIOException e) {
          // Its files stay until the next checkpoint tries again.
        }
      }
    }
  }

  private void order() {
    List<String> keep =
        kept.values().stream()
            .map(Checkpoint::layout)
            .filter(Objects::nonNull)
            .map(LocalLayout::name)
            .toList();
    keepers.order(new DiskOrders(protect, copyDraft, copy.order(), keep, settled));
  }

  /** Deletes what a copy that was under way has written. No rank may be alive. */
  void attemptEnded() {
    copy.cancel();
  }
}
