package io.dogear.files.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.files.format.AttemptHistory;
import io.dogear.files.format.FileName;
import io.dogear.files.format.FileStamp;
import io.dogear.files.format.FileStamp.RankActivity;
import io.dogear.files.format.FileUse;
import io.dogear.files.format.JournalSegment;
import io.dogear.store.disk.FileLayer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Declines a checkpoint across which ranks have worked on one file together. Ranks cut at different
 * moments, and the cut protocol orders only their messages. What passes between two ranks through a
 * file could therefore be in the checkpoint of one rank and not of the other.
 *
 * <p>A <em>claim</em> is an empty file, whose name says that a rank has mapped, locked or changed a
 * file since its cut. Once all ranks have cut, each rank compares the others' claims with what it
 * did before its own cut. The journal's monitor guards all state.
 */
public final class FileClaims {
  /** What a rank does with a file. The names are stored. */
  public enum Kind {
    WRITABLE_MAPPING,
    READ_ONLY_MAPPING,
    EXCLUSIVE_LOCK,
    SHARED_LOCK,
    /** The rank has opened the file to write it, or has given another file its name. */
    CHANGE,
    /** The rank has removed or renamed what had the name. */
    REMOVAL,
    /** A rank that uses locks has written to the file. Any of its locks may guard the file. */
    GUARDED_WRITE,
    /** As {@link #GUARDED_WRITE}, for an append. */
    GUARDED_APPEND;

    public static Kind ofLock(boolean shared) {
      return shared ? SHARED_LOCK : EXCLUSIVE_LOCK;
    }
  }

  /** One use of the file at a real path. */
  public record Use(Path path, Kind kind) {}

  /**
   * What this rank did up to a cut.
   *
   * @param locked when the rank last took each lock
   * @param read see {@link UsedFiles#readTimes}
   */
  private record Cut(
      JournalSegment next,
      List<FileStamp> stamps,
      Set<Use> held,
      Map<Use, Long> locked,
      Map<Path, Long> read) {}

  private static final String ADVICE =
      "; if this happens often, let one rank do all the work on that file";

  private final FileJournal journal;
  private final boolean alone;
  private final Map<Use, Path> published = new HashMap<>();
  private Map<Use, Long> locked = new HashMap<>();
  private @Nullable Cut last;
  private boolean usesLocks;

  FileClaims(FileJournal journal, boolean alone) {
    this.journal = journal;
    this.alone = alone;
  }

  /** Notes that the program is about to lock a file whose contents it may read and change. */
  public void locking(Use lock) throws IOException {
    synchronized (journal) {
      publishIfEarly(lock.path, lock.kind);
    }
  }

  /** Notes that the program has got a lock. */
  public void locked(Use lock) throws IOException {
    synchronized (journal) {
      usesLocks = true;
      // If the tickets can't be read, the lock must count as later than any claim.
      locked.put(lock, Long.MAX_VALUE);
      journal.clock.look();
      locked.put(lock, journal.clock.order());
    }
  }

  /** Notes that a file is about to be opened for writing, or to be replaced. */
  void changing(FileName name) throws IOException {
    publishIfEarly(name.real(), usesLocks ? Kind.GUARDED_WRITE : Kind.CHANGE);
  }

  /** Notes that a name is about to be removed or renamed. */
  void removing(FileName name) throws IOException {
    publishIfEarly(name.real(), Kind.REMOVAL);
  }

  /** Notes that an open file is about to be written to. */
  void writing(FileName name, boolean appends) throws IOException {
    if (usesLocks) {
      publishIfEarly(name.real(), appends ? Kind.GUARDED_APPEND : Kind.GUARDED_WRITE);
    }
  }

  private void publishIfEarly(Path path, Kind kind) throws IOException {
    if (last != null && journal.segment().isEarly()) {
      publish(last.next, new Use(path, kind));
    }
  }

  /** Tells the other ranks that this rank will put a file back at the end of a resumed set-up. */
  public void savedForSetUp(Path file) throws IOException {
    journal.disk.openToWrite(setUpMark(file)).close();
  }

  /** Whether any rank has called {@link #savedForSetUp} for a file. */
  public boolean isSavedForSetUp(Path file) throws IOException {
    Path mark = setUpMark(file);
    // NFS remembers that a name did not exist, but lists a directory afresh.
    return journal.disk.list(FileLayer.parent(mark)).contains(String.valueOf(mark.getFileName()));
  }

  private Path setUpMark(Path file) {
    AttemptHistory history = journal.history();
    return new JournalSegment(
            journal.location.journal(), history.resumedFrom(), history.attempt(), 0)
        .file(JournalSegment.CLAIMS, "saved-" + digest(file));
  }

  /** Claims what a saved program holds, at the cut that begins this segment. */
  void cut(JournalSegment next, List<FileStamp> stamps, Set<Use> held) throws IOException {
    for (Path claim : published.values()) {
      journal.disk.delete(claim);
    }
    published.clear();
    for (Use use : held) {
      usesLocks |= use.kind == Kind.EXCLUSIVE_LOCK || use.kind == Kind.SHARED_LOCK;
      if (!alone && use.kind != Kind.READ_ONLY_MAPPING) {
        publish(next, use);
      }
    }
    last = alone ? null : new Cut(next, stamps, Set.copyOf(held), locked, journal.used.readTimes());
    locked = new HashMap<>();
  }

  private void publish(JournalSegment segment, Use use) throws IOException {
    if (!published.containsKey(use)) {
      String suffix = digest(use.path) + "." + use.kind + "." + journal.clock.ticket();
      Path claim = segment.file(JournalSegment.CLAIMS, suffix);
      journal.disk.makeDirectoriesDurably(FileLayer.parent(claim), FileLayer.PRIVATE_DIRECTORY);
      journal.disk.openToWrite(claim).close();
      published.put(use, claim);
      journal.clock.spread();
    }
  }

  /** Declines if another rank's claim conflicts with this rank. All ranks must have cut. */
  public void check(long checkpoint) throws IOException {
    Cut cut;
    synchronized (journal) {
      cut = last;
    }
    if (cut == null
        || cut.next.cut() != checkpoint
        || (cut.stamps.isEmpty() && cut.held.isEmpty() && cut.read.isEmpty())) {
      return;
    }
    Map<JournalSegment, List<Path>> claims =
        JournalSegment.list(journal.disk, cut.next.directory(), JournalSegment.CLAIMS);
    claims
        .keySet()
        .removeIf(
            other ->
                other.equals(cut.next)
                    || other.cut() != checkpoint
                    || other.attempt() != cut.next.attempt());
    Map<String, Path> own = new HashMap<>();
    Map<Path, FileStamp> stamps = new HashMap<>();
    if (!claims.isEmpty()) {
      cut.stamps.forEach(stamp -> stamps.put(stamp.name().real(), stamp));
      stamps.keySet().forEach(path -> own.put(digest(path), path));
      cut.read.keySet().forEach(path -> own.put(digest(path), path));
      cut.held.forEach(use -> own.put(digest(use.path), use.path));
    }
    claims.forEach(
        (other, files) -> {
          for (Path claim : files) {
            String[] words = String.valueOf(claim.getFileName()).split("\\.", -1);
            Path path = words.length == 4 ? own.get(words[1]) : null;
            if (path != null) {
              Use use = new Use(path, Kind.valueOf(words[2]));
              String conflict = conflict(cut, stamps.get(path), use, Long.parseLong(words[3]));
              if (conflict != null) {
                throw new CheckpointDeclinedException(conflict.formatted(path, other.rank()));
              }
            }
          }
        });
  }

  /** Why a claim rules the checkpoint out, as a format for the path and the other rank; or null. */
  private static @Nullable String conflict(
      Cut cut, @Nullable FileStamp stamp, Use claim, long since) {
    boolean changed = stamp != null && stamp.activity().changedAt() >= since;
    return switch (claim.kind) {
      case WRITABLE_MAPPING, READ_ONLY_MAPPING ->
          changed
                  || (stamp != null && stamp.use().isOpen())
                  || cut.held.stream().anyMatch(use -> use.path.equals(claim.path))
              ? "it uses file %s, which rank %d has mapped for writing; give each rank a file of its"
                  + " own, write through channels, or declare the program's state"
              : null;
      case EXCLUSIVE_LOCK, SHARED_LOCK ->
          cut.locked.getOrDefault(new Use(claim.path, Kind.EXCLUSIVE_LOCK), 0L) >= since
                  || (claim.kind == Kind.EXCLUSIVE_LOCK
                      && cut.locked.getOrDefault(new Use(claim.path, Kind.SHARED_LOCK), 0L)
                          >= since)
              ? "it took a lock on file %s over from rank %d, which had been saved already" + ADVICE
              : null;
      case CHANGE, REMOVAL, GUARDED_WRITE, GUARDED_APPEND ->
          followsChange(cut, stamp, claim, since)
              ? "it took its turn on file %s after rank %d, which had been saved already" + ADVICE
              : null;
    };
  }

  /**
   * Whether this rank may have built on another rank's early change. Ranks that merely write their
   * own parts of one file, or append to one file, do not.
   */
  private static boolean followsChange(Cut cut, @Nullable FileStamp stamp, Use claim, long since) {
    long readAt = cut.read.getOrDefault(claim.path, 0L);
    if (readAt >= since) {
      return true;
    }
    if (stamp != null && stamp.activity().changedAt() >= since) {
      boolean removed =
          stamp.use() == FileUse.REMOVED && !stamp.activity().has(RankActivity.TAKEN_AWAY);
      // A name that one rank removes and another makes often serves as a lock.
      if (removed || claim.kind == Kind.REMOVAL) {
        return true;
      }
    }
    boolean onlyAppends = readAt == 0 && stamp != null && stamp.use().appends();
    return (claim.kind == Kind.GUARDED_WRITE || (claim.kind == Kind.GUARDED_APPEND && !onlyAppends))
        && cut.locked.values().stream().anyMatch(time -> time >= since);
  }

  /** A path may be too long for a name. Two paths with one digest can only cause a decline. */
  private static String digest(Path path) {
    CRC32C crc = new CRC32C();
    crc.update(path.toString().getBytes(UTF_8));
    return Long.toHexString(crc.getValue() << 32 ^ path.toString().hashCode());
  }
}
