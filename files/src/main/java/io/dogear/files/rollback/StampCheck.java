package io.dogear.files.rollback;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import io.dogear.files.format.AppendedBytes;
import io.dogear.files.format.FileFingerprint;
import io.dogear.files.format.FileName;
import io.dogear.files.format.FileStamp;
import io.dogear.files.format.FileStamp.RankActivity;
import io.dogear.files.format.FileUse;
import io.dogear.files.format.JournalEntry;
import io.dogear.files.format.JournalEntry.Fingerprinted;
import io.dogear.files.rollback.CheckpointStamps.RankStamp;
import io.dogear.files.rollback.PlannedTree.TreeNode;
import io.dogear.store.disk.ByteSource;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Compares the files, as the rollback would leave them, with the stamps of a checkpoint. */
final class StampCheck {
  /** Once this much has been read, a file is trusted if its size and time are as stamped. */
  private static final long ALWAYS_READ_BYTES = 256 << 20;

  private final FileLayer disk;
  private final PlannedTree tree;
  private final CheckpointStamps stamps;

  /** The ranks that changed each path before all ranks had cut. */
  private final Map<Path, Set<Integer>> earlyRanks = new HashMap<>();

  /** The paths that a late rank changed, and that an early rank took away before the late cut. */
  private final List<Path> lostToEarlyRanks = new ArrayList<>();

  /** By inode, what early ranks found in the files from which they took one of several names. */
  private final Map<Long, List<Fingerprinted>> unnamed = new HashMap<>();

  private final Set<Path> distrusted = new HashSet<>();
  private final UndoLog log;
  private long lastEarlyChange;
  private long bytesRead;

  StampCheck(FileLayer disk, PlannedTree tree, CheckpointStamps stamps, UndoLog log)
      throws IOException {
    this.disk = disk;
    this.tree = tree;
    this.stamps = stamps;
    this.log = log;
    for (LoggedEntry logged : log.entries) {
      if (logged.entry() instanceof Fingerprinted seen && logged.origin().opensAtCut()) {
        unnamed.computeIfAbsent(seen.status().inode(), _ -> new ArrayList<>()).add(seen);
      }
      for (Path path : logged.isEarly() ? logged.paths() : List.<Path>of()) {
        earlyRanks.computeIfAbsent(path, _ -> new HashSet<>()).add(logged.rank());
        lastEarlyChange = logged.time();
      }
    }
    for (Path path : stamps.paths()) {
      if (log.wasRenamedEarly(path)
          && stamps.stampsAt(path).stream()
              .map(FileStamp::activity)
              .anyMatch(
                  activity -> activity.has(RankActivity.TAKEN_AWAY) && activity.changedAt() != 0)) {
        lostToEarlyRanks.add(path);
      }
    }
  }

  /** Notes that no rank's stamp need describe the file at a path. */
  void distrust(Path path) {
    distrusted.add(path);
  }

  /**
   * The stamps of the ranks that changed the path last, since the others may have cut before that.
   */
  private List<RankStamp> candidates(Path path) {
    List<RankStamp> changed =
        stamps.at(path).stream().filter(each -> each.stamp().activity().changedAt() != 0).toList();
    return changed.isEmpty() ? stamps.at(path) : changed;
  }

  /** A rank that cut later may have written to the file under a name that only that rank knows. */
  private List<RankStamp> byOtherLinks(Path path) {
    return candidates(path).stream()
        .flatMap(each -> stamps.byOtherLinks(each.stamp()).stream())
        .toList();
  }

  /** Whether a stamp may show what another rank did after its own cut. */
  boolean isUnreliable(Path path) throws IOException {
    Set<Integer> early = earlyRanksAt(path);
    TreeNode node = earlyRanks.isEmpty() ? null : tree.find(path);
    if (node != null) {
      // The file may have been changed through another of its names.
      node.file.entries.stream()
          .filter(LoggedEntry::isEarly)
          .forEach(logged -> early.add(logged.rank()));
      if (hasUnstampedLink(node) || !stampsByEarlyRanks(path, node.file).isEmpty()) {
        return true;
      }
    }
    return distrusted.contains(path)
        || (!early.isEmpty()
            && Stream.concat(candidates(path).stream(), byOtherLinks(path).stream())
                .anyMatch(each -> early.stream().anyMatch(rank -> rank != each.rank())));
  }

  private Set<Integer> earlyRanksAt(Path path) {
    Set<Integer> early = new HashSet<>();
    for (Path above = path; above != null && !earlyRanks.isEmpty(); above = above.getParent()) {
      early.addAll(earlyRanks.getOrDefault(above, Set.of()));
    }
    return early;
  }

  /**
   * Whether a late rank changed a file through another hard link and could not stamp the result,
   * because an early rank had removed or renamed that link.
   */
  private boolean hasUnstampedLink(TreeNode node) throws IOException {
    FileStatus status = node.file.status;
    boolean linked = status != null && status.isFile() && status.links() > 1;
    for (Path other : linked ? lostToEarlyRanks : List.<Path>of()) {
      TreeNode link = tree.existing(other);
      if (link != null && link.file.equals(node.file)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Describes a file as early ranks found it, just before they removed or renamed another of its
   * hard links. There are no such stamps of a file that an early rank has changed too.
   */
  private List<FileStamp> stampsByEarlyRanks(Path path, PlannedFile file) {
    List<FileStamp> found = new ArrayList<>();
    if (unnamed.isEmpty()
        || !earlyRanksAt(path).isEmpty()
        || file.entries.stream().anyMatch(LoggedEntry::isEarly)) {
      return found;
    }
    for (FileStamp own : stamps.stampsAt(path)) {
      for (Fingerprinted seen : unnamed.getOrDefault(own.inode(), List.of())) {
        FileStatus status = seen.status();
        found.add(
            new FileStamp(
                own.name(),
                own.use(),
                seen.contents(),
                status.size(),
                status.modified(),
                status.links(),
                status.inode(),
                RankActivity.NONE));
      }
    }
    return found;
  }

  /**
   * Whether ranks saw the file change as they cut. Only their journal can then say what it held.
   */
  boolean isDisputed(Path path) {
    return candidates(path).stream()
            .map(each -> List.of(each.stamp().size(), each.stamp().modified()))
            .distinct()
            .count()
        > 1;
  }

  /** Whether nothing is at a path where the checkpoint had something. */
  boolean isGone(Path path) throws IOException {
    if (tree.existing(path) != null || isUnreliable(path)) {
      return false;
    }
    long stampedAt = 0;
    for (FileStamp stamp : stamps.stampsAt(path)) {
      stampedAt =
          Math.max(stampedAt, stamp.use() == FileUse.REMOVED ? 0 : stamp.activity().changedAt());
    }
    for (Path above = path; above != null; above = above.getParent()) {
      for (FileStamp stamp : stamps.stampsAt(above)) {
        if (stamp.use() == FileUse.REMOVED && stamp.activity().changedAt() >= stampedAt) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * Whether a path holds what it held at the checkpoint, given that it holds something.
   *
   * @param mayGrow whether others may have appended to a file that the job appends to
   */
  boolean matches(Path path, boolean mayGrow) throws IOException {
    TreeNode node = requireNonNull(tree.existing(path));
    FileUse use = stamps.use(path);
    List<FileStamp> own = stamps.stampsAt(path);
    List<FileStamp> byEarlyRanks = stampsByEarlyRanks(path, node.file);
    if (!byEarlyRanks.isEmpty() && node.type == FileType.FILE && !distrusted.contains(path)) {
      try (ByteSource content = node.file.content.open(disk)) {
        for (FileStamp stamp : byEarlyRanks) {
          if (matches(stamp, node.file, content, use.appends() && mayGrow)) {
            return true;
          }
        }
      }
      return matchesFile(path, node, mayGrow);
    } else if (isUnreliable(path)) {
      return matchesAsFarAsKnown(path, node.file);
    } else if (use == FileUse.REMOVED) {
      return true;
    } else if (node.type == FileType.SYMBOLIC_LINK) {
      FileFingerprint target = fingerprintOfLink(node);
      return own.stream()
          .anyMatch(stamp -> stamp.use().isLink() && stamp.contents().equals(target));
    } else if (use.isLink()) {
      // A copy of the project may hold the file itself in place of the link.
      return true;
    } else if (node.type != FileType.FILE) {
      return node.type == FileType.DIRECTORY
          && own.stream().anyMatch(stamp -> stamp.use() == FileUse.DIRECTORY);
    }
    return use != FileUse.DIRECTORY && matchesFile(path, node, mayGrow);
  }

  private boolean matchesFile(Path path, TreeNode node, boolean mayGrow) throws IOException {
    FileUse use = stamps.use(path);
    List<FileStamp> candidates = candidates(path).stream().map(RankStamp::stamp).toList();
    long longest =
        candidates.stream().mapToLong(stamp -> stamp.contents().length()).max().orElse(0);
    boolean onlyGrew =
        use.appends() && candidates.stream().allMatch(stamp -> stamp.activity().shrunkAt() == 0);
    try (ByteSource content = node.file.content.open(disk)) {
      for (FileStamp stamp : candidates) {
        if ((stamp.use().isInput() || stamp.use().isOutput())
            && (stamp.contents().length() == longest
                || (!onlyGrew && stamp.size() < longest)
                || !stamp.use().appends())
            && matches(stamp, node.file, content, use.appends() && mayGrow)) {
          return true;
        }
      }
      for (RankStamp other : byOtherLinks(path)) {
        if (matches(other.stamp(), node.file, content, other.stamp().use().appends() && mayGrow)) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean matches(FileStamp stamp, PlannedFile file, ByteSource content, boolean mayGrow)
      throws IOException {
    long size = file.content.length();
    FileFingerprint contents = stamp.contents();
    bytesRead += Math.min(size, contents.whole() ? Long.MAX_VALUE : FileFingerprint.SAMPLED_BYTES);
    if (bytesRead > ALWAYS_READ_BYTES
        && size == stamp.size()
        && file.modified == stamp.modified()
        && !file.changesContent()) {
      return true;
    }
    boolean timeVouches =
        contents.whole() || file.modified == stamp.modified() || (mayGrow && size != stamp.size());
    if ((mayGrow || size == stamp.size()) && timeVouches && contents.starts(content, size)) {
      return true;
    }
    // Another job that appends to the file may have taken its own earlier lines out.
    AppendedBytes last = stamp.activity().lastAppend();
    long at = mayGrow && last.length() > 0 ? new ByteSearch(content, size).locate(last) : -1;
    return at >= 0 && at < last.from();
  }

  /**
   * Checks a file whose stamps are unreliable. {@link ForeignWriteCheck} has judged any edited
   * file.
   */
  private boolean matchesAsFarAsKnown(Path path, PlannedFile file) throws IOException {
    FileStatus now = file.status;
    if (now == null || !now.isFile() || distrusted.contains(path) || file.onlyInJournal) {
      return true;
    } else if (stamps.use(path).appends() && !log.wasRenamedEarly(path)) {
      return file.appended == null || startsAsStamped(path, file);
    }
    long latest = lastEarlyChange;
    for (FileStamp stamp : stamps.stampsAt(path)) {
      latest = Math.max(latest, Math.max(stamp.modified(), stamp.activity().changedAt()));
    }
    return file.changesContent()
        || now.modified() - ForeignWriteCheck.clockSlack(disk, requireNonNull(file.path)) <= latest
        || file.entries.stream().map(LoggedEntry::entry).anyMatch(StampCheck::maySetTime)
        || startsAsStamped(path, file);
  }

  private FileFingerprint fingerprintOfLink(TreeNode link) throws IOException {
    return FileFingerprint.ofLink(link.path == null ? link.target : disk.readLink(link.path));
  }

  private static boolean maySetTime(JournalEntry entry) {
    return entry instanceof JournalEntry.AttributesSet set
        ? set.times()
        : !(entry instanceof JournalEntry.Opened);
  }

  /** The stamps show early appends too, so they are compared with the file before the rollback. */
  private boolean startsAsStamped(Path path, PlannedFile file) throws IOException {
    PlannedFile present = new PlannedFile(file.path, file.status);
    try (ByteSource content = present.content.open(disk)) {
      for (RankStamp each : candidates(path)) {
        if (each.stamp().use() == FileUse.REMOVED
            ? stamps.use(path).appends()
            : matches(each.stamp(), present, content, stamps.use(path).appends())) {
          return true;
        }
      }
    }
    return false;
  }

  /** Stamps the planned state of each path whose stamps are unreliable, for later restarts. */
  void settle() throws IOException {
    for (Path path : stamps.paths()) {
      if (isUnreliable(path)) {
        stamps.settle(path, stampOfPlan(path));
      }
    }
  }

  private FileStamp stampOfPlan(Path path) throws IOException {
    TreeNode node = tree.existing(path);
    List<FileStamp> own = stamps.stampsAt(path);
    FileName name = own.getFirst().name();
    // A rank that cut late may have missed a file that an early rank had taken away.
    FileUse use = stamps.use(path) == FileUse.REMOVED ? FileUse.WRITTEN : stamps.use(path);
    int usageFlags =
        own.stream()
            .mapToInt(stamp -> stamp.activity().usageFlags())
            .reduce(0, (one, other) -> one | other);
    AppendedBytes last =
        Collections.max(own, comparingLong(stamp -> stamp.activity().lastAppend().to()))
            .activity()
            .lastAppend();
    if (node != null && node.type == FileType.SYMBOLIC_LINK) {
      return new FileStamp(
          name, use.isLink() ? use : FileUse.LINKED, fingerprintOfLink(node), RankActivity.NONE);
    } else if (node == null || node.type != FileType.FILE || !(use.isOutput() || use.isInput())) {
      FileUse rest =
          node != null && node.type == FileType.DIRECTORY ? FileUse.DIRECTORY : FileUse.REMOVED;
      return new FileStamp(name, rest, FileFingerprint.NONE, RankActivity.NONE);
    }
    long size = node.file.content.length();
    try (ByteSource content = node.file.content.open(disk)) {
      long at =
          use.appends() && last.length() > 0 ? new ByteSearch(content, size).locate(last) : -1;
      last =
          at < 0
              ? AppendedBytes.NONE
              : new AppendedBytes(at, last.length(), last.checksum(), last.head());
      FileFingerprint contents =
          FileFingerprint.of(
              content,
              at < 0 ? size : last.to(),
              own.stream().allMatch(stamp -> stamp.contents().whole()));
      return new FileStamp(
          name,
          use,
          contents,
          size,
          node.file.modified,
          own.getFirst().links(),
          own.getFirst().inode(),
          new RankActivity(0, 0, usageFlags, last, List.of()));
    }
  }
}
