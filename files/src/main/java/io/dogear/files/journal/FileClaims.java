package io.dogear.files.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.files.format.FileStamp;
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
 * mapping or under a lock could therefore be in the checkpoint of one rank and not of the other.
 *
 * <p>A <em>claim</em> is an empty file, whose name says that a rank has mapped or locked a file
 * since its cut. Once all ranks have cut, each rank compares the others' claims with what it did
 * before its own cut. The journal's monitor guards all state.
 */
public final class FileClaims {
  /** What a rank does with a file. The names are stored. */
  public enum Kind {
    WRITABLE_MAPPING,
    READ_ONLY_MAPPING,
    EXCLUSIVE_LOCK,
    SHARED_LOCK;

    public static Kind ofLock(boolean shared) {
      return shared ? SHARED_LOCK : EXCLUSIVE_LOCK;
    }
  }

  /** One use of the file at a real path. */
  public record Use(Path path, Kind kind) {}

  /** What this rank did up to a cut, with the time at which it last took each lock. */
  private record Cut(
      JournalSegment next, List<FileStamp> stamps, Set<Use> held, Map<Use, Long> locked) {}

  private final FileJournal journal;
  private final boolean alone;
  private final Map<Use, Path> published = new HashMap<>();
  private Map<Use, Long> locked = new HashMap<>();
  private @Nullable Cut last;

  FileClaims(FileJournal journal, boolean alone) {
    this.journal = journal;
    this.alone = alone;
  }

  /** Notes that the program is about to lock a file whose contents it may read and change. */
  public void locking(Use lock) throws IOException {
    synchronized (journal) {
      if (last != null && journal.segment().isEarly()) {
        publish(last.next, lock);
      }
    }
  }

  /** Notes that the program has got a lock. */
  public void locked(Use lock) {
    synchronized (journal) {
      locked.put(lock, journal.disk.now());
    }
  }

  /** Claims what a saved program holds, at the cut that begins this segment. */
  void cut(JournalSegment next, List<FileStamp> stamps, Set<Use> held) throws IOException {
    for (Path claim : published.values()) {
      journal.disk.delete(claim);
    }
    published.clear();
    for (Use use : held) {
      if (!alone && use.kind != Kind.READ_ONLY_MAPPING) {
        publish(next, use);
      }
    }
    last = alone ? null : new Cut(next, stamps, Set.copyOf(held), locked);
    locked = new HashMap<>();
  }

  private void publish(JournalSegment segment, Use use) throws IOException {
    if (!published.containsKey(use)) {
      String suffix = digest(use.path) + "." + use.kind + "." + journal.disk.now();
      Path claim = segment.file(JournalSegment.CLAIMS, suffix);
      journal.disk.makeDirectoriesDurably(FileLayer.parent(claim), FileLayer.PRIVATE_DIRECTORY);
      journal.disk.openToWrite(claim).close();
      published.put(use, claim);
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
        || (cut.stamps.isEmpty() && cut.held.isEmpty())) {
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
    if (!claims.isEmpty()) {
      cut.stamps.forEach(stamp -> own.put(digest(stamp.name().real()), stamp.name().real()));
      cut.held.forEach(use -> own.put(digest(use.path), use.path));
    }
    claims.forEach(
        (other, files) -> {
          for (Path claim : files) {
            String[] words = String.valueOf(claim.getFileName()).split("\\.", -1);
            Path path = words.length == 4 ? own.get(words[1]) : null;
            if (path != null) {
              check(cut, new Use(path, Kind.valueOf(words[2])), Long.parseLong(words[3]), other);
            }
          }
        });
  }

  private static void check(Cut cut, Use claim, long since, JournalSegment other) {
    if (claim.kind == Kind.WRITABLE_MAPPING) {
      if (cut.held.stream().anyMatch(use -> use.path.equals(claim.path))
          || cut.stamps.stream()
              .filter(stamp -> stamp.name().real().equals(claim.path))
              .anyMatch(stamp -> stamp.use().isOpen() || stamp.activity().changedAt() >= since)) {
        throw new CheckpointDeclinedException(
            ("it uses file %s, which rank %d has mapped for writing; give each rank a file of its"
                    + " own, write through channels, or declare the program's state")
                .formatted(claim.path, other.rank()));
      }
    } else if (cut.locked.getOrDefault(new Use(claim.path, Kind.EXCLUSIVE_LOCK), 0L) >= since
        || (claim.kind == Kind.EXCLUSIVE_LOCK
            && cut.locked.getOrDefault(new Use(claim.path, Kind.SHARED_LOCK), 0L) >= since)) {
      throw new CheckpointDeclinedException(
          ("it took a lock on file %s over from rank %d, which had been saved already; if this"
                  + " happens often, let one rank do all the work on that file")
              .formatted(claim.path, other.rank()));
    }
  }

  /** A path may be too long for a name. Two paths with one digest can only cause a decline. */
  private static String digest(Path path) {
    CRC32C crc = new CRC32C();
    crc.update(path.toString().getBytes(UTF_8));
    return Long.toHexString(crc.getValue() << 32 ^ path.toString().hashCode());
  }
}
