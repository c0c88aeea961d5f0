package io.dogear.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.store.JobLedger.Kind;
import io.dogear.store.disk.FileLayer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

  static Path draftIn(Path work, long checkpoint) {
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

  /**
   * Claims the next epoch, which fences this epoch's ranks.
   *
   * @throws SupersededException if the job directory is no longer this epoch's. It may have been
   *     deleted and made again, for a new job that must not be fenced
   */
  public Epoch next() {
    if (!store.hasUnfinishedClaim() && !isCurrent()) {
      throw store.lostBy(number);
    }
    return store.claim(number);
  }

  /** Makes room for a checkpoint, and returns its number, which no other has had or will have. */
  public synchronized long begin() {
    try {
      long checkpoint = lastNumber() + 1;
      store.ledger.put(work, Kind.ISSUED, checkpoint);
      store.ledger.fsync();
      Path draft = draftIn(work, checkpoint);
      disk.makeDirectory(draft, FileLayer.PRIVATE_DIRECTORY);
      Checkpoint base = chooseBase();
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

  /** The newest good checkpoint that shares nothing with the newest of all. */
  private @Nullable Checkpoint chooseBase() {
    Checkpoint newest = null;
    for (CheckpointEntry entry : store.resumable()) {
      Checkpoint checkpoint;
      try {
        checkpoint = entry.openIfGood();
      } catch (UncheckedIOException e) {
        // The new checkpoint is written in full.
        return null;
      }
      if (newest == null) {
        newest = checkpoint;
      } else if (checkpoint != null && checkpoint.lineage() != newest.lineage()) {
        return checkpoint;
      }
    }
    return null;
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
    Manifest manifest =
        new Manifest(
            checkpoint,
            lineage,
            name == null ? "" : CheckpointNames.check(name),
            System.currentTimeMillis(),
            inRankOrder(receipts),
            properties);
    byte[] bytes = manifest.toBytes();
    if (bytes.length > Manifest.MAX_BYTES) {
      throw new RestartRefusedException(
          "a checkpoint's manifest may not exceed " + Manifest.MAX_BYTES + " bytes");
    }
    Path draft = draftIn(work, checkpoint);
    CheckpointEntry entry = store.entry(checkpoint, name);
    try {
      disk.delete(draft.resolve(BASE_FILE));
      disk.create(draft.resolve(Manifest.FILE), bytes, true);
      disk.fsync(draft);
      requireUndecided(checkpoint);
      disk.rename(draft, entry.directory());
      disk.fsync(store.checkpoints);
      requireUndecided(checkpoint);
      store.ledger.put(work, Kind.COMMITTED, checkpoint);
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
    draftLineages.remove(checkpoint);
    return new Checkpoint(disk, entry.directory(), manifest);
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
    draftLineages.remove(checkpoint);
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
   * Deletes this run's unnamed checkpoints that are older than the newest {@code keep} good ones.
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
        } else if (entry.openIfGood() != null) {
          kept++;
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

  private void retire(List<CheckpointEntry> entries) throws IOException {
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

  private RuntimeException failure(String action, IOException cause) {
    return isCurrent() ? DiskErrors.cannot(action, cause) : store.lostBy(number);
  }
}
