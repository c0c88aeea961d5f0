package io.dogear.files.format;

import io.dogear.store.disk.FileHandle;
import io.dogear.store.disk.FileLayer;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Writes a segment's entries.
 *
 * <p>A <em>cell</em> is a row that is rewritten in place. It has room for two versions, which are
 * written in turn, so a kill can tear only the newer. The row's first number orders the versions.
 * The first cell says how much of the log has been written and fsynced, so that a reader can tell
 * an unfinished end from a damaged one.
 */
public final class SegmentWriter implements Closeable {
  static final char CELL = '=';

  private static final int ENTRIES_PER_WRITE = 4096;

  private final RowBuffer rows = new RowBuffer();
  private final FileHandle file;
  private final LogCell lengths;
  private final LongSupplier lead;
  private long written;
  private long synced;
  private long version;

  /** A row that can be replaced by another of the same length. */
  public final class LogCell {
    private final long at;
    private int next = 1;

    private LogCell(long at) {
      this.at = at;
    }

    /** Replaces the row. The first number of the new row must be higher. */
    public void set(FileRecord row) throws IOException {
      int bytes = rows.clear().add(row).size();
      file.write(at + (long) next * bytes, rows.array(), bytes);
      next ^= 1;
    }
  }

  /**
   * Creates the log, durably.
   *
   * @param lead tells by how much the entries' times so far may be later than the disk's clock
   */
  public SegmentWriter(
      FileLayer disk, JournalSegment segment, JobLocation location, LongSupplier lead)
      throws IOException {
    this.lead = lead;
    rows.add(new FileRecord('H', location.textsAfter(disk.bootId())));
    int bytes = putCell(lengths());
    disk.publish(segment.log(), rows.toBytes());
    written = rows.size();
    lengths = new LogCell(written - bytes);
    file = disk.openLog(segment.log());
  }

  private FileRecord lengths() {
    return new FileRecord('L', ++version, written, synced, lead.getAsLong());
  }

  /** Puts a cell into the buffer, and returns how many bytes its two versions take. */
  private int putCell(FileRecord row) {
    int bytes = RowBuffer.bytesWithoutTexts(row);
    rows.add(new FileRecord(CELL, bytes)).add(row).add(row);
    return 2 * bytes;
  }

  /** Adds an entry. It outlives a kill at once, and the loss of the host after {@link #fsync}. */
  public void add(JournalEntry entry) throws IOException {
    rows.clear().add(entry.toRow());
    append();
  }

  /** As {@link #add}, with one write for many entries. */
  public void addAll(List<JournalEntry> entries) throws IOException {
    for (int from = 0; from < entries.size(); from += ENTRIES_PER_WRITE) {
      rows.clear();
      for (JournalEntry entry :
          entries.subList(from, Math.min(entries.size(), from + ENTRIES_PER_WRITE))) {
        rows.add(entry.toRow());
      }
      append();
    }
  }

  /** Adds an entry's row, which has no texts and will be rewritten. */
  public LogCell addCell(FileRecord row) throws IOException {
    rows.clear();
    int bytes = putCell(row);
    append();
    return new LogCell(written - bytes);
  }

  private void append() throws IOException {
    file.write(written, rows.array(), rows.size());
    written += rows.size();
    lengths.set(lengths());
  }

  /** Makes all entries durable. */
  public void fsync() throws IOException {
    file.fsync();
    synced = written;
    lengths.set(lengths());
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
