package io.dogear.files.journal;

import io.dogear.files.format.ByteRanges;
import io.dogear.files.format.ByteRanges.ByteRange;
import io.dogear.files.format.FileRecord;
import io.dogear.files.format.JobLocation;
import io.dogear.files.format.JournalEntry;
import io.dogear.files.format.JournalEntry.Copied;
import io.dogear.files.format.JournalSegment;
import io.dogear.files.format.SegmentWriter;
import io.dogear.store.disk.FileHandle;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.ReadableFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The segment that a rank is writing: its entries, its copies of old bytes, and its gaps. */
final class OpenSegment {
  /** After this many gaps, one more stands for all the rest. */
  private static final int MAX_GAPS = 64;

  /** Asking for the quota costs more than a smaller copy. */
  private static final long MIN_QUOTA_CHECK_BYTES = 4 << 20;

  /** Bytes are copied ahead of need only while the room is this many times all copies. */
  private static final long AMPLE_ROOM_FACTOR = 16;

  final FileLayer disk;
  final JournalClock clock;
  final JournalSegment id;
  final NewNames newNames = new NewNames(this);

  /** Where names have been removed or renamed with no fsync. */
  final Set<Path> unsyncedDirectories = new HashSet<>();

  private final JobLocation location;
  private final NewFiles newFiles;
  private final Set<String> gaps = new HashSet<>();
  private final List<JournalEntry> holes = new ArrayList<>();
  private @Nullable SegmentWriter writer;
  private boolean early;
  private boolean sharingFsync;
  private boolean fsyncIsDue;
  private long dataBytes;
  private long lastNumber;

  /** A segment is early until every rank is known to have cut. It has no files until it is used. */
  OpenSegment(
      FileLayer disk, JournalClock clock, JournalSegment id, JobLocation location, boolean early) {
    this.clock = clock;
    this.disk = disk;
    this.id = id;
    this.location = location;
    this.early = early;
    this.newFiles = new NewFiles(disk, id);
  }

  boolean isEarly() {
    return early;
  }

  /** Ends the early phase, and makes what it has journalled durable. */
  void settle() throws IOException {
    early = false;
    if (!holes.isEmpty()) {
      log().addAll(holes);
      holes.clear();
    }
    if (writer != null) {
      writer.fsync();
    }
  }

  /** A number for a file that no other file has in this segment. */
  long nextNumber() {
    return ++lastNumber;
  }

  SegmentWriter log() throws IOException {
    if (writer == null) {
      writer = new SegmentWriter(disk, id, location, clock::lead);
    }
    return writer;
  }

  /** Adds an entry. It outlives a kill at once, but the loss of the host only after an fsync. */
  void add(JournalEntry entry) throws IOException {
    log().add(entry);
  }

  void addDurably(JournalEntry entry) throws IOException {
    add(entry);
    secure();
  }

  /** Makes the entries so far durable before the program's change is made. */
  void secure() throws IOException {
    if (sharingFsync) {
      fsyncIsDue = true;
    } else {
      log().fsync();
    }
  }

  /** Runs all the journalling for one change, with a single fsync of the entries at its end. */
  void withOneFsync(FileJournal.JournalStep step) throws IOException {
    sharingFsync = true;
    fsyncIsDue = false;
    try {
      step.run();
    } finally {
      sharingFsync = false;
    }
    if (fsyncIsDue) {
      log().fsync();
    }
  }

  /** Whether some rank made a file after all ranks had cut. False for a small file. */
  boolean isNewToAllRanks(Path path, long bytes) throws IOException {
    return !early && bytes >= NewFiles.MIN_BYTES && newFiles.contains(path);
  }

  /**
   * Notes that an early write went beyond the end of a file. Only a restart from this very cut
   * needs to know, and the cut's checkpoint commits after {@link #settle}, so the entry can wait.
   *
   * @param follows whether the file ended where the range begins
   */
  void addHole(long file, long from, long to, boolean follows) {
    if (follows
        && !holes.isEmpty()
        && holes.getLast() instanceof Copied last
        && last.file() == file
        && last.to() == from) {
      holes.set(holes.size() - 1, new Copied(last.time(), file, last.from(), to, last.copyAt(), 0));
    } else {
      holes.add(new Copied(clock.order(), file, from, to, Copied.HOLE, 0));
    }
  }

  /** Copies ranges of one of the program's files, which are in order, and journals that durably. */
  void copy(long file, Path via, List<ByteRange> ranges) throws IOException {
    requireRoom(ByteRanges.lengthOf(ranges), true);
    SegmentWriter entries = log();
    long[] checksums;
    try (ReadableFile in = disk.openToRead(via);
        FileHandle out = disk.openToWrite(id.data())) {
      try {
        checksums = RangeCopier.copy(in, ranges, out, dataBytes);
        out.fsync();
      } catch (IOException e) {
        // Half a copy is of no use, and may be what has filled the disk.
        out.setLength(dataBytes);
        throw e;
      }
    }
    if (dataBytes == 0) {
      disk.fsyncIfPresent(FileLayer.parent(id.data()));
    }
    // The ticket follows the read, so it is above that of any rank whose bytes were read.
    long time = clock.ticket();
    List<JournalEntry> copies = new ArrayList<>();
    for (ByteRange range : ranges) {
      copies.add(
          new Copied(time, file, range.from(), range.to(), dataBytes, checksums[copies.size()]));
      dataBytes += range.length();
    }
    entries.addAll(copies);
    secure();
  }

  /**
   * Keeps a file that will lose its name: by a hard link, or by a copy where there can be none.
   *
   * @return the index under which the file is kept
   */
  long keep(Path path, FileStatus status) throws IOException {
    // The program may count on the space that a removal frees.
    requireRoom(status.size(), false);
    long index = nextNumber();
    Path kept = id.kept(index);
    disk.makeDirectoriesDurably(FileLayer.parent(kept), FileLayer.PRIVATE_DIRECTORY);
    try {
      disk.makeHardLink(kept, path);
    } catch (NoSuchFileException e) {
      throw e;
    } catch (FileSystemException e) {
      requireRoom(status.size(), true);
      try {
        disk.copyFile(path, status, kept);
      } catch (IOException failure) {
        disk.delete(kept);
        throw failure;
      }
    }
    disk.fsyncIfPresent(kept);
    disk.fsyncIfPresent(FileLayer.parent(kept));
    return index;
  }

  /**
   * The program and its next checkpoint need the disk too. So the segment's copies together must
   * leave as much room as they take.
   */
  private void requireRoom(long bytes, boolean copies) throws IOException {
    if (!hasRoom(copies ? 2 * bytes + dataBytes : bytes)) {
      throw new IOException(
          "there was no room in the job directory for its old " + bytes + " bytes");
    }
  }

  /** Whether a copy of this size may be made that no change needs yet. */
  boolean hasAmpleRoom(long bytes) throws IOException {
    return hasRoom(AMPLE_ROOM_FACTOR * (dataBytes + bytes));
  }

  private boolean hasRoom(long bytes) throws IOException {
    return bytes <= disk.freeBytes(id.directory())
        && (bytes < MIN_QUOTA_CHECK_BYTES || bytes <= disk.quotaBytes(id.directory()));
  }

  /**
   * Notes that a change is missing from the journal, so that no rollback crosses it unawares.
   *
   * @throws UncheckedIOException if not even that can be noted; the change must then not be made
   */
  void addGap(String subject, IOException cause) {
    if (gaps.contains(subject) || gaps.size() > MAX_GAPS) {
      return;
    }
    Path gap = id.gap(gaps.size());
    try {
      disk.makeDirectoriesDurably(FileLayer.parent(gap), FileLayer.PRIVATE_DIRECTORY);
      disk.openToWrite(gap).close();
      disk.fsyncIfPresent(FileLayer.parent(gap));
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Dogear can't journal a change to " + subject + " in " + id.directory(), cause);
    }
    gaps.add(subject);
    if (gaps.size() <= MAX_GAPS) {
      String reason = cause.getClass() == IOException.class ? cause.getMessage() : cause.toString();
      byte[] text = new FileRecord('X', List.of(subject, String.valueOf(reason))).encode();
      try (FileHandle out = disk.openToWrite(gap)) {
        out.write(0, text, text.length);
        out.fsync();
      } catch (IOException e) {
        // The empty file stands for a change to any file.
      }
    }
  }

  /** Makes the segment durable and closes it, once the rank has begun the next. */
  void seal() {
    try (SegmentWriter log = writer) {
      if (log != null) {
        log.fsync();
        // A rollback believes a sealed segment when that says that a removal or rename was made.
        for (Path directory : unsyncedDirectories) {
          disk.fsyncIfPresent(directory);
        }
        log.add(new JournalEntry.Sealed(clock.now()));
      }
    } catch (IOException e) {
      addGap("some file", e);
    }
  }
}
