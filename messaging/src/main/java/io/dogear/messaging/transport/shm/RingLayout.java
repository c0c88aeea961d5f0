package io.dogear.messaging.transport.shm;

/**
 * Where the rings are in the shared file. There is one for each ordered pair of ranks:
 *
 * <pre>
 * | read position, in 128 bytes | records, in ringBytes | room for the last record to run over |
 * </pre>
 *
 * The second cache line of a rank's ring to itself says which core that rank runs on.
 *
 * <p>A record starts on a cache line, with a header of 8 bytes: a tag made from the record's
 * position, and the frame's length. The reader polls the header, so a small frame costs one cache
 * miss.
 */
record RingLayout(int ranks, int ringBytes) {
  static final int LINE_BYTES = 64;
  static final int HEADER_BYTES = 8;
  static final int POSITION_BYTES = 128;
  static final int MIN_RING_BYTES = 1 << 10;
  static final int MAX_RING_BYTES = 1 << 20;
  private static final int MAX_RECORD_BYTES = (32 << 10) + LINE_BYTES;

  /** The layout with the largest rings that fit, or else the smallest layout. */
  static RingLayout within(int ranks, long bytes) {
    RingLayout layout = new RingLayout(ranks, MAX_RING_BYTES);
    while (layout.totalBytes() > bytes && layout.ringBytes > MIN_RING_BYTES) {
      layout = new RingLayout(ranks, layout.ringBytes / 2);
    }
    return layout;
  }

  static int recordBytes(int frameBytes) {
    return (HEADER_BYTES + frameBytes + LINE_BYTES - 1) & -LINE_BYTES;
  }

  /** The upper half of the header of a record at this position. It is never 0. */
  static int positionTag(long position) {
    return (int) (position / LINE_BYTES) | Integer.MIN_VALUE;
  }

  /** Whether a word would pass for the header of a record at this position. */
  static boolean isHeader(long word, long position) {
    return (int) (word >>> 32) == positionTag(position);
  }

  int maxRecordBytes() {
    return Math.min(ringBytes / 4, MAX_RECORD_BYTES);
  }

  long offsetOf(int sender, int receiver) {
    return ((long) receiver * ranks + sender) * (POSITION_BYTES + ringBytes + maxRecordBytes());
  }

  long totalBytes() {
    return offsetOf(0, ranks);
  }
}
