package io.dogear.messaging.file;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;

/**
 * How a two-phase transfer shares out its range of the file. The file is cut into <em>stripes</em>
 * of equal size. Each <em>aggregator</em> is a rank that reads or writes a run of stripes, its
 * <em>domain</em>, for all ranks.
 *
 * @param first the lowest offset that any rank accesses
 * @param end the offset after the highest
 */
record FileDomains(long first, long end, int stripeBytes, int aggregators, int ranks) {
  /** Stands for an offset if no more bytes follow. */
  static final long NONE = Long.MAX_VALUE;

  static FileDomains of(long first, long end, int stripeBytes, int mostAggregators, int ranks) {
    long stripes = (end - 1) / stripeBytes - first / stripeBytes + 1;
    long each = Math.ceilDiv(stripes, Math.min(mostAggregators, ranks));
    return new FileDomains(first, end, stripeBytes, (int) Math.ceilDiv(stripes, each), ranks);
  }

  private long stripesEach() {
    return Math.ceilDiv(index(end - 1) + 1, aggregators);
  }

  private long index(long offset) {
    return offset / stripeBytes - first / stripeBytes;
  }

  /** The domain that holds an offset. */
  int domainOf(long offset) {
    return (int) (index(offset) / stripesEach());
  }

  /** How many stripes of its domain lie before an offset. */
  long roundOf(long offset) {
    return index(offset) % stripesEach();
  }

  long endOfDomain(int domain) {
    return (first / stripeBytes + (domain + 1) * stripesEach()) * stripeBytes;
  }

  long startOfStripe(long offset) {
    return Math.max(first, offset - offset % stripeBytes);
  }

  long endOfStripe(long offset) {
    return Math.min(end, offset - offset % stripeBytes + stripeBytes);
  }

  /** A domain's aggregator. The aggregators are spread evenly, and so over the hosts. */
  int rankOf(int domain) {
    return (int) ((long) domain * ranks / aggregators);
  }

  void save(RecordWriter out) {
    out.writeLong(first);
    out.writeLong(end);
    out.writeInt(stripeBytes);
    out.writeInt(aggregators);
    out.writeInt(ranks);
  }

  static FileDomains load(RecordReader in) {
    return new FileDomains(in.readLong(), in.readLong(), in.readInt(), in.readInt(), in.readInt());
  }
}
