package io.dogear.messaging.transport;

import io.dogear.datatype.buffer.BufferLoan;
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

  /** Finds memory for the payloads that senders {@linkplain #publishWithLoan lend}. */
  interface PayloadTarget {
    /**
     * Lends the place for the payload of a peer's next frame. The transport ends the loan once it
     * has written the payload, even if it is not polled.
     *
     * @return null to have the whole frame given to a {@link FrameHandler}
     */
    @Nullable BufferLoan reserve(int peer, int bytes);

    /** Stands for {@link FrameHandler#onFrame}, once a reserved place has been written. */
    boolean onFilled(int peer, int bytes);
  }

  int rank();

  int size();

  /** The lowest rank on this host, which so names the host. */
  default int host() {
    return 0;
  }

  /**
   * For each rank, the lowest rank on its host, or nothing if there is one host. All ranks get the
   * same answer.
   */
  default int[] placement() {
    return new int[0];
  }

  /** The number of ranks on this host. */
  default int localRanks() {
    return size();
  }

  /** Whether this rank must take turns on its cores with other ranks. */
  default boolean isOversubscribed() {
    return localRanks() > Runtime.getRuntime().availableProcessors();
  }

  /** How many cores this rank can use without taking any from other ranks. At least one. */
  default int cores() {
    return Math.max(1, Runtime.getRuntime().availableProcessors() / localRanks());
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
   * How much of a message of this size one frame should carry, if a frame has room for that much.
   * It is a multiple of 16.
   */
  default long fragmentBytes(int peer, long messageBytes) {
    return 1 << 30;
  }

  /**
   * Reserves native memory for the next frame to a peer. The caller fills it, and publishes it
   * before any other call.
   *
   * @return its address, a multiple of 8, or 0 if there is no room now
   */
  long claim(int peer, int bytes);

  /** Sends the frame that was just claimed with these arguments. */
  void publish(int peer, int bytes);

  /** As {@link #publish}, for a frame that may wait for the next, which is about to follow. */
  default void publishAhead(int peer, int bytes) {
    publish(peer, bytes);
  }

  /**
   * Says whether the frames that are published from now on may wait a millisecond or two, in order
   * to travel together. A {@link #flush} or a poll ends their wait, and takes this permission back.
   */
  default void allowBatching(boolean allowed) {}

  /** Sends the frames that wait for others. */
  default void flush() {}

  /** How many bytes of a message of this size to lend at a time, or 0 if copying is better. */
  default int loanBytes(int peer, long messageBytes) {
    return 0;
  }

  /**
   * As {@link #publish}, for a frame of up to {@link #MIN_FRAME_BYTES} that goes on with a payload
   * of up to {@link #loanBytes}. The transport ends each peer's loans in order, once it has read
   * them, even if it is not polled. That may have to wait until the peer polls.
   */
  default void publishWithLoan(int peer, int bytes, BufferLoan payload) {
    throw new UnsupportedOperationException("this transport takes no loans");
  }

  /** Sets where lent payloads go. */
  default void receivePayloadsInto(PayloadTarget target) {}

  /**
   * Hands over a bounded number of frames that have arrived, and starves no peer.
   *
   * @return how many, or more than 0 if a loan has ended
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
