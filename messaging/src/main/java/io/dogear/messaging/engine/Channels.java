package io.dogear.messaging.engine;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.messaging.transport.Transport;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A rank's channels, each made when first used, and the handshakes that concern its sends. */
final class Channels {
  private static final int END = -1;

  private final Transport transport;
  private final EagerLimits limits;
  private final @Nullable SendChannel[] sendChannels;
  private final @Nullable ReceiveChannel[] receiveChannels;
  private final FrameFiller filler = new FrameFiller();
  private final RendezvousSends rendezvous = new RendezvousSends();
  private final ArrayDeque<SendChannel> backlog = new ArrayDeque<>();
  private List<Send> loadedRendezvous = List.of();

  Channels(Transport transport, EagerLimits limits) {
    this.transport = transport;
    this.limits = limits;
    this.sendChannels = new SendChannel[transport.size()];
    this.receiveChannels = new ReceiveChannel[transport.size()];
  }

  SendChannel sendChannel(int peer) {
    SendChannel channel = sendChannels[peer];
    if (channel == null) {
      channel = new SendChannel(transport, peer, filler, limits, rendezvous, backlog);
      sendChannels[peer] = channel;
    }
    return channel;
  }

  ReceiveChannel receiveChannel(int peer) {
    ReceiveChannel channel = receiveChannels[peer];
    if (channel == null) {
      channel = new ReceiveChannel();
      receiveChannels[peer] = channel;
    }
    return channel;
  }

  /** Writes what there is room for, and returns the number of frames. */
  int flush() {
    int frames = 0;
    for (int left = backlog.size(); left > 0; left--) {
      frames += backlog.remove().flush();
    }
    return frames;
  }

  /** Frees the credit of an eager message that has been matched. */
  void release(int peer, long messageBytes) {
    ReceiveChannel channel = receiveChannel(peer);
    channel.owedBytes += messageBytes + EagerLimits.OVERHEAD_BYTES;
    if (channel.owedBytes > limits.windowBytes() >> 3) {
      sendChannel(peer).signal(Traffic.Signal.CREDIT, channel.owedBytes);
      channel.owedBytes = 0;
    }
  }

  /** Tells a peer the size of its credit window, unless the peer has been told already. */
  void announceWindow(int peer) {
    ReceiveChannel channel = receiveChannel(peer);
    if (!channel.knowsWindow && peer != transport.rank()) {
      sendChannel(peer).mark(new Marker(Marker.WINDOW, limits.windowBytes(), 0));
    }
    channel.knowsWindow = true;
  }

  long windowBytes() {
    return limits.windowBytes();
  }

  /** The sends that have been announced and wait for their receives. */
  List<Send> awaitingReceives() {
    return rendezvous.toList();
  }

  /** Cancels in advance the credit that matching this message will give back to its sender. */
  void withholdCredit(int peer, long messageBytes) {
    receiveChannel(peer).owedBytes -= messageBytes + EagerLimits.OVERHEAD_BYTES;
  }

  void onClear(int peer, long ticket) {
    Send send = rendezvous.take(ticket);
    // A send that was being given up has found its receive after all.
    send.begin();
    send.stage = Send.CLEARED;
    sendChannel(peer).send(send);
  }

  void onCancelled(long ticket) {
    rendezvous.take(ticket).withdraw();
  }

  boolean hasSends() {
    for (SendChannel channel : backlog) {
      if (channel.hasSends()) {
        return true;
      }
    }
    return !rendezvous.isEmpty();
  }

  boolean hasReceives() {
    for (ReceiveChannel channel : receiveChannels) {
      if (channel != null && (channel.streaming instanceof Receive || !channel.cleared.isEmpty())) {
        return true;
      }
    }
    return false;
  }

  /** How many frames have been sent to a peer. It makes no channel, so any thread may ask. */
  long framesSent(int peer) {
    SendChannel channel = sendChannels[peer];
    return channel == null ? 0 : channel.framesSent();
  }

  boolean hasBacklog() {
    return !backlog.isEmpty();
  }

  void listMoving(Consumer<Traffic> list) {
    for (SendChannel channel : backlog) {
      channel.listUnannounced(list);
    }
    for (ReceiveChannel channel : receiveChannels) {
      if (channel != null) {
        channel.listMatched(transport.rank(), list);
      }
    }
  }

  void save(RecordWriter out) {
    Records.writeAll(out, rendezvous.toList(), "pending send");
    for (int peer = 0; peer < sendChannels.length; peer++) {
      SendChannel sending = sendChannels[peer];
      ReceiveChannel receiving = receiveChannels[peer];
      if ((sending != null && !sending.isPristine())
          || (receiving != null && !receiving.isPristine())) {
        out.writeInt(peer);
        sendChannel(peer).save(out);
        receiveChannel(peer).save(out);
      }
    }
    out.writeInt(END);
  }

  void load(RecordReader in) {
    loadedRendezvous = Records.readAll(in, Send.class);
    for (int peer = in.readInt(); peer != END; peer = in.readInt()) {
      if (peer < 0 || peer >= sendChannels.length) {
        throw in.malformed("a channel to rank " + peer + " in a job of " + sendChannels.length);
      }
      sendChannel(peer).load(in);
      receiveChannel(peer).load(in);
    }
  }

  void loaded() {
    loadedRendezvous.forEach(rendezvous::add);
    loadedRendezvous = List.of();
  }
}
