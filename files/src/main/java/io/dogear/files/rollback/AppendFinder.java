package io.dogear.files.rollback;

import static java.util.Objects.requireNonNull;

import io.dogear.files.format.AppendedBytes;
import io.dogear.files.format.ByteRanges;
import io.dogear.files.format.FileStamp;
import io.dogear.files.format.JournalEntry;
import io.dogear.files.format.JournalEntry.Progress;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.ReadableFile;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the bytes that the job appended to a file after the cut. All other bytes stay, whether a
 * late rank appended them before its cut or another job did.
 */
final class AppendFinder {
  static final String MIXED_WITH_LATE_RANK =
      "was appended to by one rank's child process while another rank had yet to take the checkpoint";

  private static final String CHANGED = "no longer holds the bytes that the job appended to it";
  private static final String AMBIGUOUS =
      "has bytes at its end, and Dogear can't tell whether this job or another process wrote them";

  private final FileLayer disk;
  private final PlannedFile file;
  private final ForeignWriteCheck foreignWrites;
  private final List<FileStamp> stamps;
  private final long originSize;
  private final long sizeAtCut;
  private final long size;
  private final ByteRanges found = new ByteRanges();
  private long shift;

  /**
   * For a file that had one size when a rank first opened it after its cut, and another when the
   * last rank cut. Only the bytes up to the length of the planned content are looked at.
   */
  AppendFinder(
      FileLayer disk,
      PlannedFile file,
      ForeignWriteCheck foreignWrites,
      List<FileStamp> stamps,
      long originSize,
      long sizeAtCut) {
    this.disk = disk;
    this.file = file;
    this.foreignWrites = foreignWrites;
    this.stamps = stamps;
    this.originSize = originSize;
    this.sizeAtCut = sizeAtCut;
    this.size = file.content.length();
  }

  ByteRanges found() {
    return found;
  }

  /** The bytes that an entry says were certainly appended; none for any other entry. */
  static AppendedBytes certainBytes(LoggedEntry logged) {
    return switch (logged.entry()) {
      case JournalEntry.Appended appended when appended.certain() -> appended.bytes();
      case Progress progress when progress.has(Progress.APPENDS) -> progress.run();
      default -> AppendedBytes.NONE;
    };
  }

  private static AppendedBytes uncertainBytes(LoggedEntry logged) {
    return switch (logged.entry()) {
      case JournalEntry.Appended appended when !appended.certain() -> appended.bytes();
      case Progress progress when progress.has(Progress.APPENDS) -> progress.pending();
      default -> AppendedBytes.NONE;
    };
  }

  /** Finds the bytes, and returns why they can't be told from the others, or null. */
  @Nullable String find() throws IOException {
    try (ReadableFile in = disk.openToRead(requireNonNull(file.path))) {
      ByteSearch search = new ByteSearch(in, file.size());
      String obstacle = findCertain(search);
      for (int i = 0; obstacle == null && i < file.entries.size(); i++) {
        LoggedEntry logged = file.entries.get(i);
        obstacle =
            logged.entry() instanceof JournalEntry.Lent lent
                ? findLent(logged, lent, in)
                : findUncertain(uncertainBytes(logged), search);
      }
      return obstacle == null ? findUnrecorded() : obstacle;
    }
  }

  private @Nullable String findCertain(ByteSearch search) throws IOException {
    // A kill can leave a run both in its own entry and in the rank's progress.
    Set<List<Object>> seen = new HashSet<>();
    long floor = -1;
    for (LoggedEntry logged : file.entries) {
      AppendedBytes bytes = certainBytes(logged);
      boolean beyond = size < file.size() && bytes.from() >= size;
      if (bytes.length() == 0
          || beyond
          || !seen.add(List.of(logged.key(), bytes))
          || take(bytes, bytes.from() - shift, search)
          || take(bytes, bytes.from(), search)) {
        continue;
      }
      floor = floor < 0 ? endOfLastAppendBeforeCut(search) : floor;
      long at = search.findLast(bytes, floor, bytes.from(), found);
      if (at >= 0 && floor == 0 && at < originSize && size <= originSize) {
        // The job's own bytes may be gone, and these an earlier run's that look the same.
        return AMBIGUOUS;
      } else if (at >= 0) {
        take(bytes, at, search);
      } else if (!logged.origin().complete()
          && bytes.to() > size
          && search.isHeadAt(bytes, bytes.from())
          && (endsBetweenWrites(bytes, search) || foreignWrites.mayHaveBrokenOffAt(size))) {
        // The host went down before all of the bytes had reached the disk.
        found.add(bytes.from(), size);
      } else if (bytes.from() < size) {
        return CHANGED;
      }
    }
    return null;
  }

  /** Whether the file ends with the first few writes of a run. */
  private boolean endsBetweenWrites(AppendedBytes run, ByteSearch search) throws IOException {
    for (LoggedEntry logged : file.entries) {
      if (logged.entry() instanceof JournalEntry.RunPrefix prefix
          && prefix.bytes().from() == run.from()
          && prefix.bytes().to() == size
          && search.isAt(prefix.bytes(), run.from())) {
        return true;
      }
    }
    return false;
  }

  private boolean take(AppendedBytes bytes, long at, ByteSearch search) throws IOException {
    if (found.overlaps(at, at + bytes.length()) || !search.isAt(bytes, at)) {
      return false;
    }
    found.add(at, at + bytes.length());
    shift = bytes.from() - at;
    return true;
  }

  /** No byte that the job appended after the cut can lie before this offset. */
  private long endOfLastAppendBeforeCut(ByteSearch search) throws IOException {
    long end = 0;
    for (FileStamp stamp : stamps) {
      AppendedBytes last = stamp.activity().lastAppend();
      long at = last.length() == 0 || last.to() > originSize ? -1 : search.locate(last);
      end = at < 0 ? end : Math.max(end, at + last.length());
    }
    return end;
  }

  /**
   * A write that was under way at a kill, or that threw, may have been made wholly, in part or not.
   */
  private @Nullable String findUncertain(AppendedBytes bytes, ByteSearch search)
      throws IOException {
    long lowest = Math.max(0, Math.max(bytes.from(), sizeAtCut) - shift);
    if (bytes.length() == 0 || lowest >= size) {
      return null;
    }
    long at = search.findLast(bytes, lowest, size, found);
    if (at >= 0) {
      found.add(at, at + bytes.length());
      return null;
    }
    for (ByteRanges.ByteRange gap : found.gaps(lowest, size)) {
      if (search.isHeadAt(bytes, gap.from())) {
        if (gap.length() >= bytes.length() || !foreignWrites.mayHaveBrokenOffAt(gap.to())) {
          return AMBIGUOUS;
        }
        found.add(gap.from(), gap.to());
        break;
      }
    }
    return null;
  }

  private @Nullable String findLent(LoggedEntry loan, JournalEntry.Lent lent, ReadableFile in)
      throws IOException {
    JournalEntry.Returned returned = foreignWrites.returnOf(loan);
    long end = returned == null ? file.size() : returned.size();
    if (end <= lent.size() || lent.size() >= size) {
      return null;
    }
    for (FileStamp stamp : stamps) {
      if (stamp.activity().marks().stream()
          .anyMatch(
              mark -> mark.time() > lent.time() && mark.end() > lent.size() && mark.end() <= end)) {
        return MIXED_WITH_LATE_RANK;
      }
    }
    if (returned == null && !foreignWrites.isQuiet()) {
      return AMBIGUOUS;
    } else if (returned != null
        && (end > file.size() || in.checksum(lent.size(), end) != returned.checksum())) {
      return CHANGED;
    }
    found.add(lent.size(), end);
    return null;
  }

  /**
   * A host that went down may have taken the record of its last quick appends with it. The bytes
   * after the recorded ones count as the job's, unless others are known to write to the file.
   */
  private @Nullable String findUnrecorded() throws IOException {
    long recorded = size;
    for (LoggedEntry logged : file.entries) {
      if (!logged.origin().complete()
          && logged.entry() instanceof Progress progress
          && progress.has(Progress.UNSYNCED)) {
        recorded =
            Math.min(recorded, Math.max(progress.run().to(), progress.pending().from()) - shift);
      }
    }
    long from = Math.max(recorded, sizeAtCut - shift);
    if (found.covers(from, size)) {
      return null;
    } else if (!found.covers(sizeAtCut, from) || shift != 0 || !foreignWrites.isQuiet()) {
      return AMBIGUOUS;
    }
    found.add(from, size);
    return null;
  }
}
