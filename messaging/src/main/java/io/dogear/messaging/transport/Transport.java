package io.dogear.messaging.transport;

import org.jspecify.annotations.Nullable;

/**
 * One reliable FIFO of frames from each rank to each rank, itself included. No method blocks, and
 * only one thread calls at a time, though not always the same one.
 */
public interface Transport extends AutoCloseable {
  /** The largest frame is never smaller than this. */
  int MIN_FRAME_BYTES = 128;

  interface FrameHandler {
    /**
     * Handles a frame, whose memory is valid only during the call. It may send frames. If it
     * throws, the frame stays in its channel, and a later poll hands the frame over again.
     *
     * @return whether to go on to this peer's further frames in this poll; others' may come anyway
     */
    boolean onFrame(int peer, @Nullable Object base, long address, int bytes);
  }

  int rank();

  int size();

  /** The lowest rank on this host, which so names the host. */
  default int host() {
    return 0;
  }

  /** The number of ranks on this host. */
  default int localRanks() {
    return size();
  }

  /** Whether this rank must take turns on its cores with other ranks. */
  default boolean isOversubscribed() {
    return localRanks() > Runtime.getRuntime().availableProcessors();
  }

  /** Tells the other ranks on this host which core this one runs on. */
  default void announceCore(int core) {}

  /** Whether another rank on this host last announced this core. */
  default boolean isCoreTaken(int core) {
    return false;
  }

  /** The mailboxes of the ranks that share this rank's memory, or null if no other rank does. */
  default @Nullable Mailboxes mailboxes() {
    return null;
  }

  int maxFrameBytes(int peer);

  /**
   * Reserves native memory for the next frame to a peer. The caller fills it, and publishes it
   * before any other call.
   *
   * @return its address, a multiple of 8, or 0 if there is no room now
   */
  long claim(int peer, int bytes);

  /** Sends the frame that was just claimed with these arguments. */
  void publish(int peer, int bytes);

  /**
   * Hands over a bounded number of frames that have arrived, and starves no peer.
   *
   * @return how many
   */
  int poll(FrameHandler handler);

  /** The same, except that the frames of all peers but this one may be left waiting. */
  default int poll(int peer, FrameHandler handler) {
    return poll(handler);
  }

  /** Ends this rank's part, once it has nothing more to send or receive. */
  @Override
  void close();
}
