package io.dogear.files.journal;

import io.dogear.files.format.ByteRanges.ByteRange;
import io.dogear.store.disk.ByteSource;
import io.dogear.store.disk.FileHandle;
import java.io.IOException;
import java.util.List;
import java.util.zip.CRC32C;

/** Copies ranges of a file end to end, with one read and one write for many small ranges. */
final class RangeCopier implements ByteSource.BlockSink {
  /** Reading over a gap up to this size costs less than another call. */
  private static final long MAX_GAP_BYTES = 1 << 14;

  private final List<ByteRange> ranges;
  private final FileHandle target;
  private final long[] checksums;
  private final CRC32C crc = new CRC32C();
  private long targetAt;
  private int next;

  private RangeCopier(List<ByteRange> ranges, FileHandle target, long targetAt) {
    this.ranges = ranges;
    this.target = target;
    this.targetAt = targetAt;
    this.checksums = new long[ranges.size()];
  }

  /** Copies ranges that are in order, not empty and disjoint, and returns the CRC-32C of each. */
  static long[] copy(ByteSource source, List<ByteRange> ranges, FileHandle target, long targetAt)
      throws IOException {
    RangeCopier copier = new RangeCopier(ranges, target, targetAt);
    while (copier.next < ranges.size()) {
      int last = copier.next;
      while (last + 1 < ranges.size()
          && ranges.get(last + 1).from() - ranges.get(last).to() <= MAX_GAP_BYTES) {
        last++;
      }
      source.forEachBlock(ranges.get(copier.next).from(), ranges.get(last).to(), copier);
    }
    return copier.checksums;
  }

  @Override
  public void accept(long at, byte[] block, int length) throws IOException {
    int packed = 0;
    while (next < ranges.size() && ranges.get(next).from() < at + length) {
      ByteRange range = ranges.get(next);
      int from = (int) (Math.max(range.from(), at) - at);
      int bytes = (int) (Math.min(range.to(), at + length) - at) - from;
      crc.update(block, from, bytes);
      System.arraycopy(block, from, block, packed, bytes);
      packed += bytes;
      if (range.to() > at + length) {
        break;
      }
      checksums[next++] = crc.getValue();
      crc.reset();
    }
    target.write(targetAt, block, packed);
    targetAt += packed;
  }
}
