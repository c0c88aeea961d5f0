package io.dogear.messaging.engine;

/**
 * A control frame at an exact position in a channel. A marker goes ahead of every frame not yet
 * sent, is never held back, and is not part of any engine's state.
 *
 * @param kind what the marker means to the {@link Handler}s; negative kinds are the engine's own
 * @param number what the marker refers to
 * @param detail anything more
 */
public record Marker(int kind, long number, long detail) {
  /** The number is the window of credit that the sender gives, in bytes. */
  static final int WINDOW = -1;

  /** The sender is in {@code Finalize}: see {@link FinalizingRanks}. */
  static final int FINALIZING = -2;

  /** The sender waits for the receiver, and has sent it nothing else yet. */
  static final int WAITING = -3;

  /** The receiver is to answer with an {@link #ECHO}. */
  static final int ECHO_REQUEST = -4;

  /** The sender has read all frames up to an {@link #ECHO_REQUEST}. */
  static final int ECHO = -5;

  public interface Handler {
    /**
     * Takes a marker, between the frames that were sent before it and those sent after.
     *
     * @param missingFrames how many more frames the peer had sent than have arrived; must be 0
     */
    void onMarker(int peer, Marker marker, long missingFrames);
  }
}
