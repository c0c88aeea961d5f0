package io.dogear.files.journal;

import io.dogear.files.format.ByteRanges;
import io.dogear.files.format.ByteRanges.ByteRange;
import io.dogear.files.format.FileName;
import io.dogear.files.format.JournalEntry;
import io.dogear.files.format.SegmentWriter;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

  /** This much is copied ahead of the writes at one time. */
  private static final long BLOCK_BYTES = 4 << 20;

  /** The fsyncs of this many copies take about as long as copying a block. */
  private static final int COPIES_PER_BLOCK = 8;

  /** About what the entry for one copied range takes. */
  private static final long ENTRY_BYTES = 64;

  /** Many pieces are copied by whole pages unless that takes more than this many times the room. */
  private static final long MAX_PAGE_EXCESS = 8;

  /** After a pause this long, a write first looks whether something else has changed the file. */
  private static final long PAUSE_NANOS = 1_000_000;

  /** Held from before a write until after it, so that threads' offsets are not mixed up. */
  final ReentrantLock writeLock = new ReentrantLock();

  final OpenSegment segment;
  FileName name;

  /** When this rank made the file; 0 if it did not. */
  long madeAt;

  /** Set once the rank has removed the name. */
  boolean nameless;

  /** Set once a change to the file could not be journalled. No more is tried. */
  boolean lost;

  /** See {@link #safe()}. A job may make millions of files, and those never need the ranges. */
  private @Nullable ByteRanges safe;

  /** The room that copies of exact ranges have taken since whole pages were last copied. */
  private long exactBytes;

  /** How many copies have been made from each block, by its offset. */
  private @Nullable Map<Long, Integer> copiesByBlock;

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

  /** The bytes that have been copied, or are newer than the cut. */
  private ByteRanges safe() {
    safe = safe == null ? new ByteRanges() : safe;
    return safe;
  }

  /** The number of the file in the segment's entries. */
  long number() {
    return number;
  }

  /** Whether the job made the file after all ranks had cut, so that no restart needs the bytes. */
  boolean isNew(long size) throws IOException {
    if (!isNew && !safe().covers(0, size) && segment.isNewToAllRanks(name.real(), size)) {
      markNew();
    }
    return isNew;
  }

  /** Whether this rank made the file after all ranks had cut, and may write anywhere in it. */
  boolean isMadeToOverwrite() {
    return madeAt != 0 && isNew && journalledPositional;
  }

  void markNew() {
    isNew = true;
  }

  /** Whether the entries so far describe the file for a change of this kind. */
  boolean isOpenFor(boolean appending) {
    return name.isSameAs(journalledName) && (appending || journalledPositional);
  }

  /** Journals how the file is before a change, unless the entries so far say enough. */
  void open(FileStatus status, boolean appending) throws IOException {
    if (!isOpenFor(appending)) {
      describe(status, appending, segment.clock.ticket());
      segment.secure();
      return;
    }
    if (lengthLeft >= 0 && (status.size() != lengthLeft || status.modified() > changedAt)) {
      long earlier = number;
      renumber();
      segment.clock.look();
      segment.add(new JournalEntry.Reopened(segment.clock.order(), number, earlier));
      run(appending).sawOther(status.modified());
    }
    segment.clock.now();
    changed(status.size());
  }

  /** Adds the entry that says how the file was at a time. The caller makes the entry durable. */
  void describe(FileStatus status, boolean appending, long time) throws IOException {
    renumber();
    segment.add(new JournalEntry.Opened(time, segment.isEarly(), number, name, appending, status));
    journalledName = name;
    journalledPositional |= !appending;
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

  /** Notes that the rank left the file at least this long, when it last read its clock. */
  void changed(long length) {
    changedAt = segment.clock.lastDiskTime();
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
    if (segment.clock.lastDiskTime() - changedAt < PAUSE_NANOS) {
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

  /** Whether a write to this range is known to destroy nothing that a restart needs. */
  boolean isPreserved(long from, long to) {
    return isNew || ((lengthSettled || segment.isEarly()) && safe().covers(from, to));
  }

  /** Copies what a write to this range would destroy. */
  void preserve(Path via, long from, long to) throws IOException {
    if (!isPreserved(from, to)) {
      preserve(via, List.of(new ByteRange(from, to)));
    }
  }

  /** Copies what writes to these ranges would destroy. */
  void preserve(Path via, List<ByteRange> ranges) throws IOException {
    boolean early = segment.isEarly();
    long size = sizeOf(via);
    if (!early && !lengthSettled) {
      lengthSettled = true;
      safe().add(size, Long.MAX_VALUE);
    }
    List<ByteRange> old = unsafeParts(ranges, size, early);
    if (!early && ranges.size() == 1 && !old.isEmpty()) {
      old = withRestOfBlock(via, old, size);
    }
    while (!old.isEmpty() && !isNew(size)) {
      try {
        segment.copy(number, via, old);
        old.forEach(range -> safe().add(range.from(), range.to()));
        break;
      } catch (EOFException | NoSuchFileException e) {
        // Another rank has just shortened or removed the file, and so has kept the missing bytes.
        size = Math.min(sizeOf(via), old.getLast().to() - 1);
        old = unsafeParts(ranges, size, early);
      }
    }
    for (ByteRange range : early ? ranges : List.<ByteRange>of()) {
      if (range.to() != Long.MAX_VALUE) {
        for (ByteRange hole : safe().gaps(Math.max(range.from(), size), range.to())) {
          segment.addHole(number, hole.from(), hole.to(), hole.from() == size);
          safe().add(hole.from(), hole.to());
        }
      }
    }
  }

  /**
   * Adds the rest of the block in which some pages end, if the program will probably overwrite that
   * too. The signs are many copies from the block, or that the block before it has been copied.
   */
  private List<ByteRange> withRestOfBlock(Path via, List<ByteRange> pages, long size)
      throws IOException {
    long from = (pages.getLast().to() - 1) / BLOCK_BYTES * BLOCK_BYTES;
    copiesByBlock = copiesByBlock == null ? new HashMap<>() : copiesByBlock;
    if (copiesByBlock.merge(from, 1, Integer::sum) <= COPIES_PER_BLOCK
        && !(from > 0 && safe().covers(from - BLOCK_BYTES, from))) {
      return pages;
    }
    List<ByteRange> all =
        safe().gaps(Math.min(from, pages.getFirst().from()), Math.min(size, from + BLOCK_BYTES));
    // On a network disk, a rollback could not tell that someone else had written to the rest.
    return segment.disk.isLocal(via) && segment.hasAmpleRoom(ByteRanges.lengthOf(all))
        ? all
        : pages;
  }

  private long sizeOf(Path via) throws IOException {
    FileStatus status = segment.disk.targetStatus(via);
    return status == null ? 0 : status.size();
  }

  /** What must be copied before these ranges of a file of this size are written, in order. */
  private List<ByteRange> unsafeParts(List<ByteRange> ranges, long size, boolean early) {
    ByteRanges exact = new ByteRanges();
    ByteRanges pages = new ByteRanges();
    long exactCost = 0;
    for (ByteRange range : ranges) {
      long end = Math.min(range.to(), size);
      if (!safe().covers(range.from(), end)) {
        exact.add(range.from(), end);
        exactCost += end - range.from() + ENTRY_BYTES;
        pages.add(
            range.from() - (range.to() == Long.MAX_VALUE ? 0 : range.from() % PAGE_BYTES),
            Math.min(size, Math.ceilDiv(end, PAGE_BYTES) * PAGE_BYTES));
      }
    }
    // If many ranks write thin slices of a file, each must not copy all of the file. But a rank
    // that writes slice after slice must not make an entry for each piece, so the slices add up.
    exactBytes += exactCost;
    boolean paged = !early && (ranges.size() == 1 || pages.size() / MAX_PAGE_EXCESS <= exactBytes);
    exactBytes = paged ? 0 : exactBytes;
    List<ByteRange> parts = new ArrayList<>();
    for (ByteRange range : (paged ? pages : exact).list()) {
      parts.addAll(safe().gaps(range.from(), range.to()));
    }
    return parts;
  }

  /** Copies what truncating the file to this length would destroy, and journals the truncation. */
  void truncating(Path via, long length) throws IOException {
    preserve(via, length, Long.MAX_VALUE);
    JournalEntry entry = new JournalEntry.Truncated(segment.clock.ticket(), number, length);
    // A rollback needs only the first truncation and the last.
    if (lastTruncation != null) {
      lastTruncation.set(entry.toRow());
    } else if (truncatedBefore) {
      lastTruncation = segment.log().addCell(entry.toRow());
    } else {
      segment.add(entry);
      truncatedBefore = true;
      if (!isNew) {
        // Without the entry, another rank's later appends would seem to lie among the old bytes.
        segment.secure();
      }
    }
    // Another rank may have the file open, and write to it next.
    segment.clock.spread();
  }

  /** Journals that the file's permissions or times are about to be set. */
  void settingAttributes(FileStatus status, boolean times) throws IOException {
    open(status, true);
    if (!(times ? timesSet : modeSet)) {
      segment.addDurably(new JournalEntry.AttributesSet(segment.clock.order(), number, times));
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
