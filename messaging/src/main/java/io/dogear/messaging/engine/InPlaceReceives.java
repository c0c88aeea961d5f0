package io.dogear.messaging.engine;

import io.dogear.datatype.buffer.BufferLoan;
import io.dogear.messaging.transport.Transport;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Lends the buffers of matched receives to the transport, which then writes a DATA frame's payload
 * straight into the program's memory.
 *
 * <p>Invariant: no buffer is lent at a cut, or while its channel is held or tapped. A rank that
 * wants to cut makes no new loans, and cuts once the last one has ended. A hold begins only at a
 * marker, and the transport hands over no marker between the start and the end of a frame.
 */
final class InPlaceReceives implements Transport.PayloadTarget {
  private final Channels channels;
  private final Matcher matcher;
  private final FrameReader reader;
  private int loans;
  boolean allowed = true;

  InPlaceReceives(Channels channels, Matcher matcher, FrameReader reader) {
    this.channels = channels;
    this.matcher = matcher;
    this.reader = reader;
  }

  @Override
  public @Nullable BufferLoan reserve(int peer, int bytes) {
    BufferLoan loan =
        allowed
                && !reader.isDiverted(peer)
                && channels.receiveChannel(peer).streaming instanceof Receive receive
            ? receive.lend(bytes)
            : null;
    loans += loan == null ? 0 : 1;
    return loan;
  }

  @Override
  public boolean onFilled(int peer, int bytes) {
    if (!reader.tryCountAsRead(peer)) {
      throw new IllegalStateException(
          "the channel from rank " + peer + " was diverted in the middle of a frame");
    }
    loans--;
    Objects.requireNonNull(channels.receiveChannel(peer).streaming).movedBytes += bytes;
    return matcher.onData(peer, null, 0, 0);
  }

  boolean hasLoans() {
    return loans > 0;
  }
}
