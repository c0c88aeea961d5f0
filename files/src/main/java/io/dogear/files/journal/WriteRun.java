package io.dogear.files.journal;

import static java.util.Objects.requireNonNull;

import io.dogear.files.format.AppendedBytes;
import io.dogear.files.format.FileRecord;
import io.dogear.files.format.JournalEntry;
import io.dogear.files.format.JournalEntry.Progress;
import io.dogear.files.format.SegmentWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A rank's writes of one kind to one file: either its appends, or its writes at positions.
 *
 * <p>A rollback removes only bytes that it can show to be the job's own. So each write is noted
 * before and after it is made, with a checksum that runs on while the writes follow each other.
 */
final class WriteRun {

  private final OpenSegment segment;
  private final CRC32C checksum = new CRC32C();
  private SegmentWriter.@Nullable LogCell cell;
  private long file;
  private int flags;
  private AppendedBytes run = AppendedBytes.NONE;
  private AppendedBytes pending = AppendedBytes.NONE;
  private long since;
  private long begunAt;
  private long highestEnd;
  private long othersFirst;
  private long othersLast;

  /** Null unless the writes are appends. */
  private final @Nullable FsyncBudget budget;

  WriteRun(OpenSegment segment, long file, boolean appends) {
    this.segment = segment;
    this.file = file;
    this.flags = appends ? Progress.APPENDS : 0;
    this.budget = appends ? new FsyncBudget() : null;
  }

  private boolean has(int flag) {
    return (flags & flag) != 0;
  }

  /** The last writes that followed each other. */
  AppendedBytes run() {
    return run;
  }

  /** Notes that something else has changed the file, at this modification time. */
  void sawOther(long modified) {
    othersFirst = othersFirst == 0 ? modified : othersFirst;
    othersLast = modified;
  }

  /** Goes on appending under another number for the file. */
  void renumber(long number) throws IOException {
    endRun();
    file = number;
  }

  /** Forgets the writes so far, since the file has been truncated to this length. */
  void truncated(long length) throws IOException {
    if (has(Progress.APPENDS)) {
      endRun();
    } else if (length == 0) {
      flags &= ~Progress.SCATTERED;
      run = AppendedBytes.NONE;
    }
    highestEnd = Math.min(highestEnd, length);
    save();
  }

  /** Notes that the file is about to be made this long, with zeros. */
  void extending(long length) throws IOException {
    highestEnd = Math.max(highestEnd, length);
    // No bytes, but not NONE: a rollback must allow for a change that is under way.
    pending = new AppendedBytes(length, 0, 0, 1);
    save();
  }

  /**
   * Notes a write that is about to be made.
   *
   * @param from for an append, an offset that the bytes will not lie before
   * @param payload null if the bytes come from another file
   */
  void begin(long now, long from, long length, ByteBuffer @Nullable [] payload) throws IOException {
    boolean appends = has(Progress.APPENDS);
    long sum = 0;
    if (appends && payload != null) {
      CRC32C crc = new CRC32C();
      add(crc, payload, length);
      sum = crc.getValue();
    } else if (payload == null || (run.length() > 0 && from != run.to())) {
      flags |= Progress.SCATTERED;
    }
    pending = new AppendedBytes(from, length, sum, payload == null ? 0 : head(0, 0, payload));
    boolean syncs = appends && !has(Progress.UNSYNCED);
    if (syncs) {
      // Other jobs may append to the file, so even the loss of this host must leave a record.
      flags |= requireNonNull(budget).take(now) ? 0 : Progress.UNSYNCED;
      if (run.length() > 0) {
        segment.add(new JournalEntry.RunPrefix(now, file, run));
      }
    }
    begunAt = now;
    save(now);
    if (syncs) {
      segment.log().fsync();
    }
  }

  /** Notes where the write went, and how much of it. */
  void end(long now, long from, long length, ByteBuffer @Nullable [] payload) throws IOException {
    if (length > 0 && run.length() > 0 && from != run.to()) {
      endRun();
    }
    if (length > 0 && payload != null && (has(Progress.APPENDS) || !has(Progress.SCATTERED))) {
      if (run.length() == 0) {
        checksum.reset();
        run = new AppendedBytes(from, 0, 0, 0);
        since = segment.clock.orderAt(begunAt);
      }
      add(checksum, payload, length);
      long head =
          run.length() < Long.BYTES ? head(run.head(), (int) run.length(), payload) : run.head();
      long kept = Math.min(run.length() + length, Long.BYTES);
      long mask = -1L >>> (Byte.SIZE * (Long.BYTES - kept));
      run = new AppendedBytes(run.from(), run.length() + length, checksum.getValue(), head & mask);
    }
    highestEnd = Math.max(highestEnd, length > 0 ? from + length : 0);
    pending = AppendedBytes.NONE;
    save(now);
  }

  /** Notes that the write threw, perhaps after writing some of its bytes. */
  void fail() throws IOException {
    if (has(Progress.APPENDS)) {
      segment.add(new JournalEntry.Appended(segment.clock.order(), file, pending, false));
    } else {
      flags |= Progress.SCATTERED;
      highestEnd = Math.max(highestEnd, pending.to());
    }
    pending = AppendedBytes.NONE;
    save();
  }

  private void endRun() throws IOException {
    if (run.length() > 0 && has(Progress.APPENDS)) {
      segment.add(new JournalEntry.Appended(since, file, run, true));
    }
    run = AppendedBytes.NONE;
  }

  private void save() throws IOException {
    save(segment.clock.now());
  }

  private void save(long time) throws IOException {
    FileRecord row =
        new Progress(time, file, flags, run, since, pending, highestEnd, othersFirst, othersLast)
            .toRow();
    if (cell == null) {
      cell = segment.log().addCell(row);
    } else {
      cell.set(row);
    }
  }

  private static void add(CRC32C crc, ByteBuffer[] payload, long length) {
    long left = length;
    for (ByteBuffer part : payload) {
      int bytes = (int) Math.min(left, part.remaining());
      if (part.hasArray()) {
        crc.update(part.array(), part.arrayOffset() + part.position(), bytes);
      } else {
        crc.update(part.slice(part.position(), bytes));
      }
      left -= bytes;
    }
  }

  /** Fills up a head that has this many bytes already. */
  private static long head(long start, int bytes, ByteBuffer[] payload) {
    long head = start;
    int next = bytes;
    for (ByteBuffer part : payload) {
      for (int i = part.position(); i < part.limit() && next < Long.BYTES; i++) {
        head |= Byte.toUnsignedLong(part.get(i)) << (Byte.SIZE * next++);
      }
    }
    return head;
  }
}
