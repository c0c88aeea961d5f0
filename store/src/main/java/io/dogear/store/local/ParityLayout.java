package io.dogear.store.local;

import java.util.Arrays;

/**
 * Where the bytes of a set's members lie in their XOR parity.
 *
 * <p>The parity is one run of bytes, cut into a <em>segment</em> for each member to hold. Each
 * member's data is laid along the run, leaving out the member's own segment. So no member holds
 * parity of its own data, and a lost member's byte is the XOR of a surviving segment's byte and the
 * other survivors' bytes at that place.
 *
 * <p>For k members, the run is 1/(k-1) of all data, or as long as the largest member's data if that
 * is more. No scheme can do with less. With two members, each segment is a copy of the other's
 * data.
 */
final class ParityLayout {
  private final long[] starts;

  /** For members with this many bytes of data each. There are at least two. */
  ParityLayout(long[] sizes) {
    long total = Arrays.stream(sizes).sum();
    long largest = Arrays.stream(sizes).max().orElseThrow();
    long length = Math.max(largest, Math.ceilDiv(total, sizes.length - 1));
    starts = new long[sizes.length + 1];
    for (int member = 0; member < sizes.length; member++) {
      starts[member + 1] = Math.min(length, starts[member] + length - sizes[member]);
    }
  }

  long segmentBytes(int holder) {
    return starts[holder + 1] - starts[holder];
  }

  /** The offset in a member's data that lies at the start of another member's segment. */
  long dataAt(int member, int holder) {
    return holder < member ? starts[holder] : starts[holder] - segmentBytes(member);
  }

  /** The member whose segment covers this byte of a member's data. */
  int holderOf(int member, long offset) {
    int holder = 0;
    while (holder == member || offset >= dataAt(member, holder) + segmentBytes(holder)) {
      holder++;
    }
    return holder;
  }
}
