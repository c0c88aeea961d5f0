package io.dogear.files.journal;

import io.dogear.files.format.ByteRanges;
import io.dogear.files.format.FileName;
import io.dogear.files.format.JournalEntry;
import io.dogear.files.format.SegmentWriter;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A file that this rank has begun to change since its last cut.
 *
 * <p>Each byte that the file held at the cut is copied once, before it is lost. Once all ranks have
 * cut, whole pages are copied at a time. Before that, a page might hold bytes that a slower rank
 * has yet to write for the checkpoint, so only the very bytes to be overwritten are copied.
 */
final class JournalledFile {
  private static final long PAGE_BYTES = 1 << 16;

  /** After a pause this long, a write first looks whether something else has changed the file. */
  private static final long PAUSE_NANOS = 1_000_000;

  /** Held from before a write until after it, so that threads' offsets are not mixed up. */
  final ReentrantLock writeLock = new ReentrantLock();

  final OpenSegment segment;
  FileName name;

  /** Set once the rank has removed the name. */
  boolean nameless;

  /** Set once a change to the file could not be journalled. No more is tried. */
  boolean lost;

  /** The bytes that have been copied, or are newer than the cut. */
  private final ByteRanges safe = new ByteRanges();

  private boolean isNew;
  private boolean lengthSettled;
  private long number;
  private @Nullable FileName journalledName;
  private boolean journalledPositional;
  private @Nullable WriteRun appends;
  private @Nullable WriteRun positional;
  private SegmentWriter.@Nullable LogCell lastTruncation;
  private boolean truncatedBefore;
  private boolean modeSet;
  private boolean timesSet;
  private @Nullable Boolean local;
  private long changedAt;
  private long lengthLeft = -1;

  JournalledFile(OpenSegment segment, FileName name) {
    this.segment = segment;
    this.name = name;
  }

  /** The number of the file in the segment's entries. */
  long number() {
    return number;
  }

  /** Whether the job made the file after all ranks had cut, so that no restart needs the bytes. */
  boolean isNew(long size) throws IOException {
    if (!isNew && !safe.covers(0, size) && segment.isNewToAllRanks(name.real(), size)) {
      markNew();
    }
    return isNew;
  }

  void markNew() {
    isNew = true;
    safe.add(0, Long.MAX_VALUE);
  }

  /** Journals how the file is before a change, unless the entries so far say enough. */
  void open(FileStatus status, boolean appending, long time) throws IOException {
    if (name.equals(journalledName) && (appending || journalledPositional)) {
      if (lengthLeft >= 0 && (status.size() != lengthLeft || status.modified() > changedAt)) {
        long earlier = number;
        renumber();
        segment.add(new JournalEntry.Reopened(time, number, earlier));
        run(appending).sawOther(status.modified());
      }
    } else {
      renumber();
      segment.addDurably(
          new JournalEntry.Opened(time, segment.isEarly(), number, name, appending, status));
      journalledName = name;
      journalledPositional |= !appending;
    }
    changed(status.size());
  }

  private void renumber() throws IOException {
    number = segment.nextNumber();
    positional = null;
    lastTruncation = null;
    if (appends != null) {
      appends.renumber(number);
    }
  }

  WriteRun run(boolean appending) {
    if (appending) {
      appends = appends == null ? new WriteRun(segment, number, true) : appends;
      return appends;
    }
    positional = positional == null ? new WriteRun(segment, number, false) : positional;
    return positional;
  }

  /** Notes that the rank has just left the file at least this long. */
  void changed(long length) {
    changedAt = segment.disk.now();
    lengthLeft = length;
  }

  long lengthLeft() {
    return lengthLeft;
  }

  /**
   * Tells a run if someone else has changed the file during a pause in the writes. Only a local
   * clock can show that.
   */
  void lookForOthers(Path via, WriteRun run) throws IOException {
    if (segment.disk.now() - changedAt < PAUSE_NANOS) {
      return;
    }
    if (local == null) {
      Path directory = FileLayer.parent(name.real());
      local = segment.disk.status(directory) != null && segment.disk.isLocal(directory);
    }
    FileStatus status = local ? segment.disk.targetStatus(via) : null;
    if (status != null && status.modified() > changedAt) {
      run.sawOther(status.modified());
    }
  }

  /** Copies what a write to this range would destroy. */
  void preserve(Path via, long from, long to) throws IOException {
    boolean early = segment.isEarly();
    if ((early || lengthSettled) && safe.covers(from, to)) {
      return;
    }
    FileStatus status = segment.disk.targetStatus(via);
    long size = status == null ? 0 : status.size();
    if (!early && !lengthSettled) {
      lengthSettled = true;
      safe.add(size, Long.MAX_VALUE);
    }
    if (from < size && isNew(size)) {
      return;
    }
    long end = Math.min(to, size);
    boolean paged = !early && from < end && to != Long.MAX_VALUE;
    long pageEnd = Math.min(size, Math.ceilDiv(end, PAGE_BYTES) * PAGE_BYTES);
    for (ByteRanges.ByteRange old :
        paged ? safe.gaps(from - from % PAGE_BYTES, pageEnd) : safe.gaps(from, end)) {
      try {
        segment.copy(number, via, old.from(), old.to());
      } catch (EOFException | NoSuchFileException e) {
        // Another rank has just shortened or removed the file, and so has kept these bytes.
      }
      safe.add(old.from(), old.to());
    }
    if (early && to != Long.MAX_VALUE) {
      for (ByteRanges.ByteRange hole : safe.gaps(Math.max(from, size), to)) {
        segment.addHole(number, hole.from(), hole.to(), hole.from() == size);
        safe.add(hole.from(), hole.to());
      }
    }
  }

  /** Copies what truncating the file to this length would destroy, and journals the truncation. */
  void truncating(Path via, long length) throws IOException {
    preserve(via, length, Long.MAX_VALUE);
    JournalEntry entry = new JournalEntry.Truncated(segment.disk.now(), number, length);
    // A rollback needs only the first truncation and the last.
    if (lastTruncation != null) {
      lastTruncation.set(entry.toRow());
    } else if (truncatedBefore) {
      lastTruncation = segment.log().addCell(entry);
    } else {
      segment.add(entry);
      truncatedBefore = true;
      if (!isNew) {
        // Without the entry, another rank's later appends would seem to lie among the old bytes.
        segment.log().fsync();
      }
    }
  }

  /** Journals that the file's permissions or times are about to be set. */
  void settingAttributes(FileStatus status, boolean times) throws IOException {
    open(status, true, segment.disk.now());
    if (!(times ? timesSet : modeSet)) {
      segment.addDurably(new JournalEntry.AttributesSet(segment.disk.now(), number, times));
      timesSet |= times;
      modeSet = true;
    }
  }

  /** Notes that the file has been truncated to this length, or created. */
  void truncated(long length) throws IOException {
    run(false).truncated(length);
    if (appends != null) {
      appends.truncated(length);
    }
    changed(length);
  }
}
