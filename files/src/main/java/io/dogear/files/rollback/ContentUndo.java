package io.dogear.files.rollback;

import static java.util.Comparator.comparingLong;

import io.dogear.files.format.AppendedBytes;
import io.dogear.files.format.ByteRanges;
import io.dogear.files.format.FileStamp;
import io.dogear.files.format.JournalEntry;
import io.dogear.files.format.JournalEntry.Copied;
import io.dogear.files.format.JournalEntry.Opened;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import io.dogear.store.disk.ReadableFile;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Plans one file's contents at the cut, from what all ranks have journalled about the file.
 *
 * <p>The first look at the file gives its length, and the first copy of each byte gives its
 * contents. Ranks cut at different moments, so a late rank may have lengthened the file before its
 * own cut but after that first look. Its stamp says how far it wrote.
 */
final class ContentUndo {

  private final FileLayer disk;
  private final PlannedFile file;
  private final Path path;
  private final CheckpointStamps stamps;

  /** False if a rank that cut late may have stamped another file of the same name. */
  private final boolean sizesAreOwn;

  private final LoggedEntry first;
  private final List<LoggedEntry> copies;
  private final ForeignWriteCheck foreignWrites;

  /** For a file that had this path at the cut, and that these stamps may describe. */
  ContentUndo(FileLayer disk, PlannedFile file, Path path, CheckpointStamps stamps, UndoLog log) {
    this.sizesAreOwn = !log.wasRenamedEarly(path);
    this.disk = disk;
    this.file = file;
    this.path = path;
    this.stamps = stamps;
    this.copies = all(Copied.class);
    List<LoggedEntry> opens = all(Opened.class);
    // If the file has only grown, its sizes order the looks better than the times that follow them.
    this.first =
        opens.isEmpty()
            ? file.entries.getFirst()
            : Collections.min(opens, comparingLong(open -> copies.isEmpty() ? sizeAt(open) : 0));
    this.foreignWrites = new ForeignWriteCheck(disk, file, stamps.stampsAt(path), log.childTimes());
  }

  private List<LoggedEntry> all(Class<? extends JournalEntry> kind) {
    return file.entries.stream().filter(logged -> kind.isInstance(logged.entry())).toList();
  }

  private static long sizeAt(LoggedEntry open) {
    return ((Opened) open.entry()).status().size();
  }

  /**
   * Plans the contents.
   *
   * @param inPlace whether the file itself is to be changed, and not a copy made of it
   * @return why the file can't be taken back, or null
   */
  @Nullable String plan(boolean inPlace) throws IOException {
    if (!(first.entry() instanceof Opened opened)) {
      return "was replaced while the job had it open";
    }
    FileStatus origin = opened.status();
    FileStatus now = file.status;
    file.linksThen = origin.links();
    if (!file.isCreated() && (now == null || !all(JournalEntry.AttributesSet.class).isEmpty())) {
      file.mode = origin.mode();
      file.modified = origin.type() == FileType.FILE ? origin.modified() : file.modified;
    }
    if (origin.type() != FileType.FILE || (now == null && (file.isCreated() || copies.isEmpty()))) {
      return null;
    }
    if (now != null && foreignWrites.isUntouched(origin)) {
      return null;
    }
    long length = Math.max(origin.size(), lateEnd());
    long oldTime = file.isCreated() ? opened.time() : origin.modified();
    if (now != null && foreignWrites.onlyAppended()) {
      long atCut = Math.max(length, sizesAreOwn ? stamps.size(path) : 0);
      if (!inPlace) {
        file.content.setLength(
            Math.min(
                file.size(),
                stamps.at(path).isEmpty() || !sizesAreOwn ? atCut : stamps.size(path)));
      }
      AppendFinder finder =
          new AppendFinder(disk, file, foreignWrites, stamps.stampsAt(path), origin.size(), atCut);
      String obstacle = finder.find();
      file.appended = finder.found();
      file.content = file.content.without(finder.found());
      file.shared = !finder.found().covers(atCut, file.size()) && file.size() > atCut;
      file.modified = file.shared && inPlace ? file.modified : oldTime;
      return obstacle != null || file.shared || !inPlace || stampsAreWhole()
          ? obstacle
          : foreignWrites.checkTimes();
    }
    file.modified = oldTime;
    String obstacle = overlayCopies(length);
    return obstacle != null || now == null || !inPlace || file.onlyInJournal
        ? obstacle
        : foreignWrites.check(length > origin.size() || hasLateWriter());
  }

  /**
   * With a sampled stamp, only the file's time can show that nobody has changed the other bytes.
   */
  private boolean stampsAreWhole() {
    return stamps.stampsAt(path).stream().allMatch(stamp -> stamp.contents().whole());
  }

  private boolean hasLateWriter() {
    return first.isEarly()
        && stamps.at(path).stream()
            .anyMatch(
                each -> each.rank() != first.rank() && each.stamp().activity().changedAt() != 0);
  }

  /** How far other ranks wrote before their cuts, if they may have done so after the first look. */
  private long lateEnd() {
    if (!first.isEarly()) {
      return 0;
    }
    long since = 0;
    for (Path above = path; above != null; above = above.getParent()) {
      for (FileStamp stamp : stamps.stampsAt(above)) {
        since = Math.max(since, stamp.activity().shrunkAt());
      }
    }
    long end = 0;
    for (CheckpointStamps.RankStamp each : stamps.at(path)) {
      for (FileStamp.HighWaterMark mark : each.stamp().activity().marks()) {
        if (each.rank() != first.rank() && mark.time() >= since) {
          end = Math.max(end, sizesAreOwn ? Math.min(mark.end(), each.stamp().size()) : mark.end());
        }
      }
    }
    return end;
  }

  private @Nullable String overlayCopies(long length) throws IOException {
    FileContent content = file.content;
    for (LoggedEntry logged : copies.reversed()) {
      Copied copy = (Copied) logged.entry();
      Path data = copy.copyAt() == Copied.HOLE ? null : logged.origin().segment().data();
      if (copy.from() < length) {
        if (data != null
            && !isIntact(disk, data, copy.copyAt(), copy.to() - copy.from(), copy.checksum())) {
          return "has a damaged copy of its old contents in " + data;
        }
        content.put(
            new FileContent.Piece(copy.from(), copy.to() - copy.from(), data, copy.copyAt()));
      }
    }
    content.setLength(length);
    if (!content.isComplete()) {
      return file.status == null
          ? "is gone"
          : "held " + length + " bytes, and now has " + file.size();
    }
    // Appends of an early rank may lie before those that a late rank made before its cut.
    ByteRanges appended = new ByteRanges();
    List<LoggedEntry> truncations = all(JournalEntry.Truncated.class);
    long truncatedAt = truncations.isEmpty() ? Long.MAX_VALUE : truncations.getFirst().time();
    for (LoggedEntry logged : file.entries) {
      if ((logged.entry() instanceof JournalEntry.Progress progress
              ? progress.since()
              : logged.time())
          >= truncatedAt) {
        continue;
      } else if (logged.entry() instanceof JournalEntry.Lent lent
          && lent.appends()
          && lent.size() < length) {
        return AppendFinder.MIXED_WITH_LATE_RANK;
      }
      AppendedBytes bytes = AppendFinder.certainBytes(logged);
      appended.add(bytes.from(), bytes.to());
    }
    file.content = content.without(appended);
    return null;
  }

  /** Whether a range of a segment's data has this checksum. */
  static boolean isIntact(FileLayer disk, Path data, long from, long length, long checksum)
      throws IOException {
    try (ReadableFile in = disk.openToRead(data)) {
      return in.checksum(from, from + length) == checksum;
    } catch (NoSuchFileException | EOFException e) {
      return false;
    }
  }
}
