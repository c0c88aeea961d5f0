package io.dogear.messaging.engine;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.datatype.DatatypeException;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.transport.Transport;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The sending side of one channel.
 *
 * <p>Markers go first, then signals, then sends in order, then the frames of windows. The bytes of
 * only one message are under way at a time, so a DATA frame needs no address.
 */
final class SendChannel {
  private final int rank;
  final int peer;
  private final long eagerBytes;
  private final FrameWriter frames;
  private final RendezvousSends rendezvous;
  private final LentSends lent;

  /** The engine's list of the channels that have something to write. */
  private final ArrayDeque<SendChannel> backlog;

  private final ArrayDeque<Marker> markers = new ArrayDeque<>(1);
  private final ArrayDeque<Traffic.Signal> signals = new ArrayDeque<>(1);
  private final ArrayDeque<Send> sends = new ArrayDeque<>(1);
  private @Nullable ArrayDeque<WindowChannel.Source> windowSources;
  private boolean inBacklog;

  /** The credit that has been spent and not given back. */
  private long spentBytes;

  private long windowBytes;

  SendChannel(
      Transport transport,
      int peer,
      FrameFiller filler,
      EagerLimits limits,
      RendezvousSends rendezvous,
      LentSends lent,
      ArrayDeque<SendChannel> backlog) {
    this.rank = transport.rank();
    this.peer = peer;
    // Programs expect a send to themselves to return before they receive it.
    this.eagerBytes = peer == rank ? UnexpectedMessage.MAX_STAGED_BYTES : limits.eagerBytes();
    this.windowBytes = peer == rank ? limits.ownWindowBytes() : limits.windowBytes();
    this.frames = new FrameWriter(transport, peer, filler);
    this.rendezvous = rendezvous;
    this.lent = lent;
    this.backlog = backlog;
  }

  void send(Send send) {
    if (inBacklog || !write(send)) {
      sends.add(send);
      joinBacklog();
    }
  }

  void signal(int kind, long value) {
    if (inBacklog || !frames.writeControl(FrameFormat.SIGNAL, kind, value)) {
      signals.add(new Traffic.Signal(rank, kind, value));
      joinBacklog();
    }
  }

  void mark(Marker marker) {
    if (!markers.isEmpty() || !frames.writeMarker(marker)) {
      markers.add(marker);
      joinBacklog();
    }
  }

  void awaitRoom(WindowChannel.Source source) {
    if (windowSources == null) {
      windowSources = new ArrayDeque<>(1);
    }
    windowSources.add(source);
    joinBacklog();
  }

  FrameWriter frames() {
    return frames;
  }

  void cancel(Send send) {
    if (send.stage == Send.UNANNOUNCED && sends.remove(send)) {
      send.withdraw();
    } else if (send.stage == Send.AWAITING_RECEIVE) {
      signal(Traffic.Signal.CANCEL, send.ticket);
    }
  }

  /** Takes the window that the peer really gives. */
  void window(long bytes) {
    windowBytes = bytes;
  }

  /** Whether everything that this rank has for the peer is in the channel. */
  boolean isDrained() {
    return !inBacklog;
  }

  long framesSent() {
    return frames.framesSent();
  }

  void credit(long bytes) {
    spentBytes -= bytes;
  }

  /** Whether only a lack of credit would make a message of this size wait for its receive. */
  boolean lacksCredit(long bytes) {
    return spentBytes + bytes + EagerLimits.OVERHEAD_BYTES > windowBytes && bytes <= eagerBytes;
  }

  private boolean maySendEagerly(long bytes) {
    return bytes <= eagerBytes && !lacksCredit(bytes);
  }

  /** The address of a frame for a whole message that may go now, or else 0. */
  long claimWhole(int bytes) {
    return !inBacklog && maySendEagerly(bytes) ? frames.claimWhole(bytes) : 0;
  }

  /** Whether {@link #claimWhole} fails for this size only when the channel is full. */
  boolean takesWhole(long bytes) {
    return !inBacklog
        && maySendEagerly(bytes)
        && FrameFormat.PAYLOAD_AT + bytes <= frames.maxFrameBytes();
  }

  void publishWhole(int bytes) {
    frames.publishWhole(bytes);
    spend(bytes);
  }

  private void spend(long bytes) {
    spentBytes += bytes + EagerLimits.OVERHEAD_BYTES;
  }

  private void joinBacklog() {
    if (!inBacklog) {
      inBacklog = true;
      backlog.add(this);
    }
  }

  /**
   * Writes what there is room for, and returns the number of frames. The caller has taken this
   * channel off the backlog.
   */
  int flush() {
    long before = frames.framesSent();
    inBacklog = false;
    if (!writeQueues()) {
      joinBacklog();
    }
    return (int) (frames.framesSent() - before);
  }

  private boolean writeQueues() {
    for (Marker marker; (marker = markers.peek()) != null; markers.remove()) {
      if (!frames.writeMarker(marker)) {
        return false;
      }
    }
    for (Traffic.Signal signal; (signal = signals.peek()) != null; signals.remove()) {
      if (!frames.writeControl(FrameFormat.SIGNAL, signal.kind(), signal.value())) {
        return false;
      }
    }
    for (Send send; (send = sends.peek()) != null; sends.remove()) {
      if (!write(send)) {
        return false;
      }
    }
    for (; windowSources != null && !windowSources.isEmpty(); windowSources.remove()) {
      if (!windowSources.element().writeFrames()) {
        return false;
      }
    }
    return true;
  }

  /** Writes as much of a send as there is room for, and says whether it can leave the queue. */
  private boolean write(Send send) {
    if (send.failure() == null) {
      try {
        return writeFrames(send);
      } catch (DatatypeException e) {
        send.markFailed(MpiErrorException.of(e));
      }
    }
    if (send.stage == Send.STREAMING
        && !frames.writeControl(FrameFormat.SIGNAL, Traffic.Signal.BROKEN, 0)) {
      return false;
    }
    send.finish();
    return true;
  }

  private boolean writeFrames(Send send) {
    if (send.stage == Send.UNANNOUNCED) {
      int slot = frames.slotOf(send.type);
      if (slot == FrameWriter.NO_ROOM) {
        return false;
      }
      if (send.synchronous || !maySendEagerly(send.totalBytes)) {
        return announce(send, slot);
      }
      send.ticket = 0;
      if (!(frames.fitsWhole(send)
          ? frames.writeWhole(send, slot)
          : frames.writeHead(send, slot))) {
        return false;
      }
      spend(send.totalBytes);
    } else if (send.stage == Send.CLEARED
        && !frames.writeControl(FrameFormat.BODY, 0, send.ticket)) {
      return false;
    }
    send.stage = Send.STREAMING;
    if (send.movedBytes < send.totalBytes && !frames.writeData(send)) {
      return false;
    }
    lent.finish(send);
    return true;
  }

  private boolean announce(Send send, int slot) {
    send.ticket = rendezvous.nextFree();
    if (!frames.writeHead(send, slot)) {
      return false;
    }
    send.stage = Send.AWAITING_RECEIVE;
    send.announcedInFrame = frames.framesSent();
    rendezvous.add(send);
    return true;
  }

  boolean hasSends() {
    return !sends.isEmpty();
  }

  boolean isPristine() {
    return spentBytes == 0 && sends.isEmpty() && signals.isEmpty();
  }

  /** Lists the messages of which the peer knows nothing yet. */
  void listUnannounced(Consumer<Traffic> list) {
    for (Send send : sends) {
      if (send.stage == Send.UNANNOUNCED) {
        list.accept(new Traffic.Moving(send.envelope(rank, peer)));
      }
    }
  }

  void save(RecordWriter out) {
    out.writeLong(spentBytes);
    Records.writeAll(out, sends, "pending send");
    out.writeInt(signals.size());
    for (Traffic.Signal signal : signals) {
      out.writeInt(signal.kind());
      out.writeLong(signal.value());
    }
  }

  void load(RecordReader in) {
    spentBytes = in.readLong();
    sends.addAll(Records.readAll(in, Send.class));
    for (int left = in.readCount(); left > 0; left--) {
      signals.add(new Traffic.Signal(rank, in.readInt(), in.readLong()));
    }
    joinBacklog();
  }
}
