package io.dogear.messaging.engine;

/**
 * Decides which messages are eager, that is, sent before their receives are posted.
 *
 * <p>Each sender has a window of credit at each receiver. An eager message spends credit, and
 * matching the message gives the credit back. Any other message waits at its sender for a
 * rendezvous. So the unexpected messages at a rank take at most one window for each sender.
 *
 * <p>The receiver's heap decides the window. A sender assumes its own window until the receiver
 * announces the real one, on queueing the first unexpected message from that sender. Windows are
 * not saved, so after a restart they follow the new heaps.
 *
 * @param eagerBytes the largest eager message to another rank
 * @param windowBytes the credit that this rank gives to each other rank
 * @param ownWindowBytes the credit for this rank's messages to itself
 */
public record EagerLimits(long eagerBytes, long windowBytes, long ownWindowBytes) {
  /** What a queued message takes beside its bytes. Saved credit is counted with this number. */
  static final int OVERHEAD_BYTES = 128;

  /**
   * The other ranks' windows together take one part in this many of the heap. The index that a long
   * queue of tiny messages may need can triple that.
   */
  private static final int HEAP_PARTS = 8;

  /** A rank that runs out of credit with itself may wait for ever, so it gets a larger part. */
  private static final int OWN_HEAP_PARTS = 3;

  /** Enough for a few small messages, which programs expect to be eager in a job of any size. */
  private static final long MIN_WINDOW_BYTES = 16 << 10;

  /** The limits of a rank with a heap of this size, in a job of this many ranks. */
  public static EagerLimits of(int ranks, long heapBytes) {
    long most = Math.max(1 << 20, (512L << 20) / Math.max(2, ranks));
    long share = heapBytes / HEAP_PARTS / Math.max(1, ranks - 1);
    return new EagerLimits(
        256 << 10,
        Math.clamp(share, MIN_WINDOW_BYTES, most),
        Math.min(heapBytes / OWN_HEAP_PARTS, most));
  }
}
