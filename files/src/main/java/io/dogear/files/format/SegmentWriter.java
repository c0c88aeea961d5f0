package io.dogear.files.format;

import io.dogear.store.disk.FileHandle;
import io.dogear.store.disk.FileLayer;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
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
      byte[] bytes = row.encode();
      file.write(at + (long) next * bytes.length, bytes, bytes.length);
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
    byte[] head = new FileRecord('H', location.textsAfter(disk.bootId())).encode();
    byte[] cell = cell(lengths().encode());
    byte[] start = Arrays.copyOf(head, head.length + cell.length);
    System.arraycopy(cell, 0, start, head.length, cell.length);
    disk.publish(segment.log(), start);
    written = start.length;
    lengths = new LogCell(written - 2L * lengths().encode().length);
    file = disk.openLog(segment.log());
  }

  private FileRecord lengths() {
    return new FileRecord('L', ++version, written, synced, lead.getAsLong());
  }

  private static byte[] cell(byte[] row) {
    byte[] head = new FileRecord(CELL, row.length).encode();
    return ByteBuffer.allocate(head.length + 2 * row.length).put(head).put(row).put(row).array();
  }

  /** Adds an entry. It outlives a kill at once, and the loss of the host after {@link #fsync}. */
  public void add(JournalEntry entry) throws IOException {
    append(entry.toRow().encode());
  }

  /** As {@link #add}, with one write for many entries. */
  public void addAll(List<JournalEntry> entries) throws IOException {
    for (int from = 0; from < entries.size(); from += ENTRIES_PER_WRITE) {
      List<FileRecord> rows = new ArrayList<>();
      for (JournalEntry entry :
          entries.subList(from, Math.min(entries.size(), from + ENTRIES_PER_WRITE))) {
        rows.add(entry.toRow());
      }
      append(FileRecord.encode(rows));
    }
  }

  /** Adds an entry that will be rewritten. */
  public LogCell addCell(JournalEntry entry) throws IOException {
    byte[] row = entry.toRow().encode();
    append(cell(row));
    return new LogCell(written - 2L * row.length);
  }

  private void append(byte[] bytes) throws IOException {
    file.write(written, bytes, bytes.length);
    written += bytes.length;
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
