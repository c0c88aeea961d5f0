package io.dogear.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.store.JobLedger.Kind;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.local.LocalLayout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's right to change the store. Every change is a rename through the work directory, so
 * once a later epoch is claimed, each throws {@link SupersededException} and has no effect.
 */
public final class Epoch {
  /** The file in a draft that names the checkpoint whose blocks its ranks may reuse. */
  static final String BASE_FILE = "base";

  private static final String TRASH = "trash-";
  private static final String WITHDRAWN = "it was withdrawn";

  private final JobStore store;
  private final FileLayer disk;
  private final long number;
  private final Path work;
  private final Map<Long, Long> draftLineages = new HashMap<>();

  /** The drafts that were begun on the hosts' disks, with their layouts. */
  private final Map<Long, LocalLayout> localDrafts = new HashMap<>();

  /** Those of the local drafts whose files have all reached the job directory. */
  private final Set<Long> copiedDrafts = new HashSet<>();

  /** The newest checkpoint that has been committed or withdrawn, whichever came first. */
  private final AtomicLong decided = new AtomicLong();

  Epoch(JobStore store, long number, Path work) {
    this.store = store;
    this.disk = store.disk;
    this.number = number;
    this.work = work;
    emptyTrash();
  }

  static Path trashIn(Path work) {
    return work.resolve(TRASH + Long.toHexString(ThreadLocalRandom.current().nextLong()));
  }

  /** The directory of a checkpoint that is being taken. */
  public static Path draftIn(Path work, long checkpoint) {
    return work.resolve(Long.toString(checkpoint));
  }

  /** Later epochs have higher numbers. */
  public long number() {
    return number;
  }

  /** Where this epoch's ranks write. */
  public Path workDirectory() {
    return work;
  }

  /** Whether no later epoch is known. A hint only: fencing does not rest on it. */
  public boolean isCurrent() {
    try {
      return store.epoch() == number && disk.isDirectory(work);
    } catch (IOException e) {
      throw DiskErrors.cannot("read " + work, e);
    }
  }

  /** Throws {@link SupersededException} unless {@link #isCurrent}. */
  public void requireCurrent() {
    if (!isCurrent()) {
      throw store.lostBy(number);
    }
  }

  /**
   * Claims the next epoch, which fences this epoch's ranks.
   *
   * @throws SupersededException if the job directory is no longer this epoch's. It may have been
   *     deleted and made again, for a new job that must not be fenced
   */
  public Epoch next() {
    if (!store.hasUnfinishedClaim()) {
      requireCurrent();
    }
    return store.claim(number);
  }

  /** Makes room for a checkpoint, and returns its number, which no other has had or will have. */
  public long begin() {
    return begin(null);
  }

  /**
   * As {@link #begin()}, for a checkpoint that goes to these disks, or if null to the job
   * directory.
   */
  public synchronized long begin(@Nullable LocalLayout disks) {
    try {
      long checkpoint = lastNumber() + 1;
      store.ledger.put(work, Kind.ISSUED, checkpoint);
      store.ledger.fsync();
      Path draft = draftIn(work, checkpoint);
      disk.makeDirectory(draft, FileLayer.PRIVATE_DIRECTORY);
      if (disks != null) {
        LocalLayout layout = disks.named(localName(work, checkpoint));
        disk.create(draft.resolve(LocalLayout.FILE), layout.toBytes(), false);
        disk.makeDirectory(draft.resolve(CheckpointPlace.COPY), FileLayer.PRIVATE_DIRECTORY);
        localDrafts.put(checkpoint, layout);
      }
      Checkpoint base = chooseBase(disks != null);
      if (base != null) {
        byte[] name = base.directory().getFileName().toString().getBytes(UTF_8);
        disk.create(draft.resolve(BASE_FILE), name, false);
      }
      draftLineages.put(checkpoint, base == null ? checkpoint : base.lineage());
      return checkpoint;
    } catch (IOException e) {
      throw failure("begin a checkpoint", e);
    }
  }

  /** The name of a checkpoint's directory on the hosts' disks. No other epoch uses that name. */
  public static String localName(Path work, long checkpoint) {
    return checkpoint + "-" + work.getFileName();
  }

  /**
   * The newest good checkpoint that shares nothing with the newest of all, among those on the
   * hosts' disks or among those in the job directory.
   */
  @Nullable Checkpoint chooseBase(boolean local) {
    Checkpoint newest = null;
    for (CheckpointEntry entry : store.resumable()) {
      Checkpoint checkpoint;
      try {
        checkpoint = entry.openIfGood();
      } catch (UncheckedIOException e) {
        // The new checkpoint is written in full.
        return null;
      }
      if (checkpoint == null
          || (local ? checkpoint.layout() == null : !checkpoint.isInJobDirectory())) {
        continue;
      }
      if (newest == null) {
        newest = checkpoint;
      } else if (checkpoint.lineage() != newest.lineage()) {
        return checkpoint;
      }
    }
    return null;
  }

  /**
   * Lets the disks' keepers read a local draft whose ranks have all sealed their files.
   *
   * @return why a rank has written to the job directory in place of its disk, or null if none has
   */
  public synchronized @Nullable String propose(long checkpoint, List<RankReceipt> receipts) {
    Path draft = draftIn(work, checkpoint);
    Manifest proposal =
        new Manifest(checkpoint, checkpoint, "", 0, inRankOrder(receipts), Map.of());
    try {
      disk.create(draft.resolve(Checkpoint.PROPOSAL), proposal.toBytes(), false);
      byte[] reason = disk.readAll(draft.resolve(SpillingFile.REASON_FILE));
      return reason == null ? null : new String(reason, UTF_8);
    } catch (IOException e) {
      throw failure("write to " + draft, e);
    }
  }

  /** Notes that the keepers have copied a local draft, so that it commits in the job directory. */
  public synchronized void draftIsCopied(long checkpoint) {
    Path draft = draftIn(work, checkpoint);
    try {
      disk.fsync(draft.resolve(CheckpointPlace.COPY));
      for (String name : disk.list(draft)) {
        if (!name.equals(CheckpointPlace.COPY)) {
          disk.delete(draft.resolve(name));
        }
      }
      copiedDrafts.add(checkpoint);
    } catch (IOException e) {
      throw failure("write to " + draft, e);
    }
  }

  /**
   * Commits a checkpoint atomically and durably. If this throws, it is not committed.
   *
   * @param receipts one from each rank, in any order
   * @param properties whatever the supervisor wants back from {@link Checkpoint#properties}
   */
  public synchronized Checkpoint commit(
      long checkpoint,
      @Nullable String name,
      List<RankReceipt> receipts,
      Map<String, String> properties) {
    Long lineage = draftLineages.get(checkpoint);
    if (lineage == null) {
      throw new IllegalStateException("checkpoint " + checkpoint + " is not being taken");
    }
    LocalLayout layout = localDrafts.get(checkpoint);
    boolean localOnly = layout != null && !copiedDrafts.contains(checkpoint);
    Map<String, String> recorded = new LinkedHashMap<>(properties);
    if (layout != null) {
      recorded.put(Checkpoint.LOCAL, layout.root().toString());
    }
    Manifest manifest =
        new Manifest(
            checkpoint,
            lineage,
            name == null ? "" : CheckpointNames.check(name),
            System.currentTimeMillis(),
            inRankOrder(receipts),
            recorded);
    byte[] bytes = manifest.toBytes();
    if (bytes.length > Manifest.MAX_BYTES) {
      throw new RestartRefusedException(
          "a checkpoint's manifest may not exceed " + Manifest.MAX_BYTES + " bytes");
    }
    Path draft = draftIn(work, checkpoint);
    CheckpointEntry entry = store.entry(checkpoint, name);
    try {
      disk.delete(draft.resolve(BASE_FILE));
      if (localOnly) {
        disk.fsync(draft.resolve(LocalLayout.FILE));
        disk.delete(draft.resolve(Checkpoint.PROPOSAL));
        disk.delete(draft.resolve(CheckpointPlace.COPY));
      }
      disk.create(draft.resolve(Manifest.FILE), bytes, true);
      disk.fsync(draft);
      requireUndecided(checkpoint);
      disk.rename(draft, entry.directory());
      disk.fsync(store.checkpoints);
      requireUndecided(checkpoint);
      if (!localOnly) {
        // The ledger speaks only of what the job directory can be expected to hold.
        store.ledger.put(work, Kind.COMMITTED, checkpoint);
      }
      if (!decide(checkpoint)) {
        throw new IOException(WITHDRAWN);
      }
    } catch (IOException e) {
      // On NFS even a rename that fails may have happened.
      try {
        retire(List.of(entry));
      } catch (IOException notThere) {
        e.addSuppressed(notThere);
      }
      throw failure("commit checkpoint " + checkpoint, e);
    }
    forgetDraft(checkpoint);
    Path directory = entry.directory();
    return new Checkpoint(
        disk,
        manifest,
        layout == null
            ? CheckpointPlace.plain(directory)
            : CheckpointPlace.local(directory, localOnly ? layout : null, !localOnly));
  }

  private void forgetDraft(long checkpoint) {
    draftLineages.remove(checkpoint);
    localDrafts.remove(checkpoint);
    copiedDrafts.remove(checkpoint);
  }

  /** The changes that concern checkpoints on the hosts' disks after their commit. */
  public LocalCheckpoints local() {
    return new LocalCheckpoints(this, store);
  }

  /**
   * Makes a {@link #commit} that another thread is stuck in fail when it comes back. Never waits.
   *
   * @return false if that commit has succeeded already
   */
  public boolean withdraw(long checkpoint) {
    return decide(checkpoint);
  }

  private boolean decide(long checkpoint) {
    return decided.getAndAccumulate(checkpoint, Math::max) != checkpoint;
  }

  private void requireUndecided(long checkpoint) throws IOException {
    if (decided.get() == checkpoint) {
      throw new IOException(WITHDRAWN);
    }
  }

  private static List<RankReceipt> inRankOrder(List<RankReceipt> receipts) {
    List<RankReceipt> sorted = new ArrayList<>(receipts);
    sorted.sort(Comparator.comparingInt(RankReceipt::rank));
    for (int rank = 0; rank < Math.max(1, sorted.size()); rank++) {
      if (sorted.isEmpty() || sorted.get(rank).rank() != rank) {
        throw new IllegalArgumentException("there is not one receipt from rank " + rank);
      }
    }
    return sorted;
  }

  /** Deletes what was written for a checkpoint that will not be committed. Never fails. */
  public synchronized void abandon(long checkpoint) {
    forgetDraft(checkpoint);
    emptyTrash();
  }

  /** Records that a checkpoint failed to restore. */
  public synchronized void markBad(long checkpoint, String reason) {
    try {
      for (CheckpointEntry entry : store.entries()) {
        if (entry.number() == checkpoint) {
          Path mark = trashIn(work);
          disk.create(mark, reason.getBytes(UTF_8), true);
          disk.rename(mark, entry.directory().resolve(CheckpointEntry.BAD_MARK));
          disk.fsync(entry.directory());
        }
      }
    } catch (IOException e) {
      throw failure("mark checkpoint " + checkpoint + " as bad", e);
    }
  }

  /**
   * Deletes this run's unnamed checkpoints that are older than the newest {@code keep} good ones in
   * the job directory.
   *
   * @return their numbers
   */
  public synchronized List<Long> prune(int keep) {
    if (keep < 1) {
      throw new IllegalArgumentException("at least one checkpoint must be kept, not " + keep);
    }
    try {
      long after = store.run().after();
      List<CheckpointEntry> old = new ArrayList<>();
      int kept = 0;
      for (CheckpointEntry entry : store.entries().reversed()) {
        if (entry.name() != null || entry.number() <= after) {
          continue;
        }
        if (kept == keep) {
          old.addFirst(entry);
        } else {
          Checkpoint good = entry.openIfGood();
          kept += good != null && good.isInJobDirectory() ? 1 : 0;
        }
      }
      retire(old);
      return old.stream().map(CheckpointEntry::number).toList();
    } catch (IOException e) {
      throw failure("prune checkpoints", e);
    }
  }

  /** Records that the job finished, so that nothing is resumable. Deletes nothing. */
  public synchronized void finish() {
    startRun(0);
  }

  /** Starts a run from zero, and deletes the unnamed checkpoints of earlier ones. */
  public synchronized void startOver() {
    startRun(0);
    try {
      List<CheckpointEntry> unnamed = store.entries();
      unnamed.removeIf(entry -> entry.name() != null);
      retire(unnamed);
    } catch (IOException e) {
      throw failure("delete an earlier run's checkpoints", e);
    }
  }

  /**
   * Starts a run from a checkpoint, here or elsewhere. Those here now will not be pruned.
   *
   * @return goes back to the run before, for as long as no checkpoint has been committed
   */
  public synchronized Runnable startFrom(Checkpoint origin) {
    // By what it is rather than where, since one directory has many paths.
    for (CheckpointEntry entry : store.list()) {
      Checkpoint here = entry.number() == origin.number() ? entry.openIfGood() : null;
      if (here != null && here.isSameAs(origin)) {
        return startRun(origin.number());
      }
    }
    return startRun(0);
  }

  private Runnable startRun(long origin) {
    try {
      JobStore.Run before = store.run();
      setRun(lastNumber(), origin);
      return () -> setRun(before.after(), before.origin());
    } catch (IOException e) {
      throw failure("write to " + store.directory(), e);
    }
  }

  private synchronized void setRun(long after, long origin) {
    try {
      JobStore.Run run = store.run();
      if (after != run.after() || origin != run.origin()) {
        store.ledger.put(work, Kind.RUN, run.count() + 1, after, origin);
        store.ledger.fsync();
      }
    } catch (IOException e) {
      throw failure("write to " + store.directory(), e);
    }
  }

  private long lastNumber() throws IOException {
    long last = Math.max(store.ledger.get(Kind.ISSUED)[0], store.ledger.get(Kind.COMMITTED)[0]);
    List<CheckpointEntry> entries = store.entries();
    return Math.max(
        Math.max(last, store.run().after()), entries.isEmpty() ? 0 : entries.getLast().number());
  }

  synchronized void retire(List<CheckpointEntry> entries) throws IOException {
    for (CheckpointEntry entry : entries) {
      disk.rename(entry.directory(), trashIn(work));
    }
    if (!entries.isEmpty()) {
      disk.fsync(store.checkpoints);
    }
    emptyTrash();
  }

  /** Deletes all that is neither committed nor a live draft. It needs no free space. */
  private void emptyTrash() {
    List<Path> trash = new ArrayList<>();
    try {
      for (String name : disk.list(work)) {
        if (name.startsWith(TRASH) || name.chars().allMatch(Character::isDigit)) {
          trash.add(work.resolve(name));
        }
      }
      for (long draft : draftLineages.keySet()) {
        trash.remove(draftIn(work, draft));
      }
      for (String name : disk.list(store.checkpoints)) {
        if (name.startsWith(JobStore.REMOVING)) {
          trash.add(store.checkpoints.resolve(name));
        }
      }
    } catch (IOException e) {
      return;
    }
    for (Path path : trash) {
      try {
        disk.deleteTree(path);
      } catch (IOException e) {
        // A rank may still be writing there. The next prune, or the next epoch, tries again.
      }
    }
  }

  RuntimeException failure(String action, IOException cause) {
    return isCurrent() ? DiskErrors.cannot(action, cause) : store.lostBy(number);
  }
}
