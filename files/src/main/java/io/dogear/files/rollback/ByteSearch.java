package io.dogear.files.rollback;

import io.dogear.files.format.AppendedBytes;
import io.dogear.files.format.ByteRanges;
import io.dogear.store.disk.ByteSource;
import java.io.IOException;

/** Looks in a file for bytes that a rank appended. Another job's rollback may have moved them. */
final class ByteSearch {
  /** How much one file's searches may read before they give up. */
  private static final long BUDGET_BYTES = 1L << 30;

  private final ByteSource file;
  private final long size;
  private long budget = BUDGET_BYTES;

  ByteSearch(ByteSource file, long size) {
    this.file = file;
    this.size = size;
  }

  boolean isAt(AppendedBytes bytes, long at) throws IOException {
    return at >= 0
        && at + bytes.length() <= size
        && file.checksum(at, at + bytes.length()) == bytes.checksum();
  }

  /** Whether the file holds the first of the bytes here, as many as it has room for. */
  boolean isHeadAt(AppendedBytes bytes, long at) throws IOException {
    return at < size && bytes.isHeadAt(file.read(at, Math.min(size, at + Long.BYTES)), 0);
  }

  /** The highest offset in a range at which the bytes lie outside what is taken; -1 if none. */
  long findLast(AppendedBytes bytes, long lowest, long highest, ByteRanges taken)
      throws IOException {
    for (long top = Math.min(highest, size - bytes.length()); top >= lowest && budget > 0; ) {
      long bottom = Math.max(lowest, top - ByteSource.BLOCK_BYTES);
      byte[] block = file.read(bottom, Math.min(size, top + Long.BYTES));
      budget -= block.length;
      for (long at = top; at >= bottom && budget > 0; at--) {
        if (bytes.isHeadAt(block, (int) (at - bottom))
            && !taken.overlaps(at, at + bytes.length())) {
          budget -= bytes.length();
          if (isAt(bytes, at)) {
            return at;
          }
        }
      }
      top = bottom - 1;
    }
    return -1;
  }

  /** Where the bytes are, at their own offset or before it; -1 if nowhere. */
  long locate(AppendedBytes bytes) throws IOException {
    return isAt(bytes, bytes.from())
        ? bytes.from()
        : findLast(bytes, 0, bytes.from(), new ByteRanges());
  }
}
