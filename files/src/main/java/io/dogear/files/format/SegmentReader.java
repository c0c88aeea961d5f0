package io.dogear.files.format;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.ReadableFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link SegmentWriter} has written, also while that is still writing. */
public final class SegmentReader {
  private static final int CHUNK_BYTES = 1 << 20;

  private final FileLayer disk;
  private final JournalSegment segment;
  private long position;
  private boolean sealed;
  private @Nullable FileRecord head;
  private @Nullable FileRecord lengths;

  public SegmentReader(FileLayer disk, JournalSegment segment) {
    this.disk = disk;
    this.segment = segment;
  }

  /** The whole entries that this reader has not returned yet. */
  public List<JournalEntry> read() throws IOException {
    List<JournalEntry> entries = new ArrayList<>();
    try (ReadableFile file = disk.openToRead(segment.log())) {
      for (long before = -1; before < position && position < file.length(); ) {
        before = position;
        ByteBuffer in =
            ByteBuffer.wrap(file.read(position, Math.min(file.length(), position + CHUNK_BYTES)));
        for (FileRecord row; (row = next(in)) != null; position = before + in.position()) {
          if (head == null) {
            head = row;
          } else if (lengths == null) {
            lengths = row;
          } else {
            entries.add(JournalEntry.of(row));
            sealed = entries.getLast() instanceof JournalEntry.Sealed;
          }
        }
      }
    }
    return entries;
  }

  /** The next row, or the newer version of the next cell; null if that is not whole. */
  private static @Nullable FileRecord next(ByteBuffer in) {
    FileRecord row = whole(in);
    if (row == null || row.kind != SegmentWriter.CELL) {
      return row;
    }
    long bytes = row.number(0);
    if (bytes < 0 || bytes > in.remaining() / 2) {
      return null;
    }
    FileRecord first = whole(in.slice(in.position(), (int) bytes));
    FileRecord second = whole(in.slice(in.position() + (int) bytes, (int) bytes));
    in.position(in.position() + 2 * (int) bytes);
    return first == null || (second != null && second.number(0) > first.number(0)) ? second : first;
  }

  private static @Nullable FileRecord whole(ByteBuffer in) {
    try {
      return FileRecord.next(in);
    } catch (DamagedDataException e) {
      // Whether the log may end here is for isComplete to say.
      return null;
    }
  }

  /**
   * Whether the entries that were read are sure to be all that the rank wrote. They are if the
   * segment is sealed, or if the rank's kernel is the one that runs this reader. Another host may
   * have died with some unwritten.
   *
   * @throws DamagedDataException if entries are missing that no kill and no loss of a host explains
   */
  public boolean isComplete() throws IOException {
    boolean complete = head != null && host().equals(disk.bootId());
    if (lengths == null || position < lengths.number(complete ? 1 : 2)) {
      throw new DamagedDataException(
          segment.log() + " is cut short or damaged at byte " + position);
    }
    return complete || sealed;
  }

  /** By how much the entries' times may be later than the modification times of their changes. */
  public long lead() {
    return lengths == null || lengths.count() < 4 ? 0 : lengths.number(3);
  }

  public String host() {
    return requireNonNull(head).text(0);
  }

  /** Where the job was when the segment was written. */
  public JobLocation location() {
    return JobLocation.read(requireNonNull(head), 1);
  }
}
