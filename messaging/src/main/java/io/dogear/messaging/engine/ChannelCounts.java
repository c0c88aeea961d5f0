package io.dogear.messaging.engine;

/**
 * A summary of the frames that one rank has sent and read since its transport was connected.
 *
 * <p>Each channel has a weight, which is a hash of its two ranks. A rank's <em>balance</em> is the
 * weighted sum of the frames that it has sent, minus that of the frames that it has read. If the
 * balances of all ranks add up to zero, then each channel's two ends have counted the same frames,
 * but for a chance like that of a collision of 64-bit hashes. Plain totals would not show that,
 * because the ranks count at different moments: a frame that one channel still holds could cancel a
 * frame of another channel that was read after its sender had counted.
 *
 * @param frames all frames sent and read, which only grows
 * @param hasBacklog whether frames wait for room in a channel
 * @param isHolding whether frames that have been read are kept back from the program
 */
public record ChannelCounts(long frames, long balance, boolean hasBacklog, boolean isHolding) {
  /** Adds up the counts of one rank's channels. */
  static final class Tally {
    private final int rank;
    private long frames;
    private long balance;

    Tally(int rank) {
      this.rank = rank;
    }

    void sent(int peer, long count) {
      frames += count;
      balance += count * weight(rank, peer);
    }

    void read(int peer, long count) {
      frames += count;
      balance -= count * weight(peer, rank);
    }

    ChannelCounts sum(boolean hasBacklog, boolean isHolding) {
      return new ChannelCounts(frames, balance, hasBacklog, isHolding);
    }
  }

  private static long weight(int sender, int receiver) {
    // The finaliser of SplitMix64.
    long bits = ((long) sender << 32 | receiver) + 0x9e3779b97f4a7c15L;
    bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
    bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
    return (bits ^ (bits >>> 31)) | 1;
  }
}
