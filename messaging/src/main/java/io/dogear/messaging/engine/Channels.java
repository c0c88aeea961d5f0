package io.dogear.messaging.engine;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.messaging.transport.Transport;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A rank's channels, each made when first used, and the handshakes that concern its sends. */
final class Channels {
  private static final int END = -1;

  private final Transport transport;
  private final EagerLimits limits;
  private final PeerTable<SendChannel> sendChannels = new PeerTable<>();
  private final PeerTable<ReceiveChannel> receiveChannels = new PeerTable<>();
  private final FrameFiller filler = new FrameFiller();
  private final RendezvousSends rendezvous = new RendezvousSends();
  private final LentSends lent = new LentSends();
  private final ArrayDeque<SendChannel> backlog = new ArrayDeque<>();
  private List<Send> loadedRendezvous = List.of();

  /** Spares {@link #awaitsBodies} a look at every channel. A restored channel may be waiting. */
  private boolean mayAwaitBodies = true;

  /** The marker that goes first on each channel that is made from now on. */
  private @Nullable Marker opening;

  private int awaitedEchoes;

  Channels(Transport transport, EagerLimits limits) {
    this.transport = transport;
    this.limits = limits;
  }

  SendChannel sendChannel(int peer) {
    SendChannel channel = sendChannels.get(peer);
    return channel != null ? channel : openSendChannel(peer);
  }

  /** If the heap is full, there is no channel afterwards, and never one that lacks its marker. */
  private SendChannel openSendChannel(int peer) {
    Objects.checkIndex(peer, transport.size());
    SendChannel channel =
        new SendChannel(transport, peer, filler, limits, rendezvous, lent, backlog);
    sendChannels.reserve();
    if (opening != null) {
      channel.mark(opening);
    }
    sendChannels.add(peer, channel);
    return channel;
  }

  boolean hasSendChannel(int peer) {
    return sendChannels.get(peer) != null;
  }

  ReceiveChannel receiveChannel(int peer) {
    ReceiveChannel channel = receiveChannels.get(peer);
    if (channel == null) {
      Objects.checkIndex(peer, transport.size());
      channel = new ReceiveChannel();
      receiveChannels.add(peer, channel);
    }
    return channel;
  }

  /** Marks every channel that has been used, and returns how many there are. */
  int markUsed(Marker marker) {
    for (int i = 0; i < sendChannels.size(); i++) {
      sendChannels.at(i).mark(marker);
    }
    return sendChannels.size();
  }

  void openWith(Marker marker) {
    opening = marker;
  }

  void requestEchoes() {
    awaitedEchoes += markUsed(new Marker(Marker.ECHO_REQUEST, 0, 0));
  }

  void onEcho() {
    awaitedEchoes--;
  }

  boolean awaitsEchoes() {
    return awaitedEchoes > 0;
  }

  /** Writes what there is room for, and returns the number of frames. */
  int flush() {
    int frames = 0;
    for (int left = backlog.size(); left > 0; left--) {
      frames += backlog.remove().flush();
    }
    return frames;
  }

  /** Completes the sends whose buffers the transport has given back, and returns how many. */
  int finishLentSends() {
    return lent.finishReturned();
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
    return !rendezvous.isEmpty() || !lent.isEmpty();
  }

  /** Whether no frame waits for room, and no send for its receive. */
  boolean isSendingNothing() {
    return !hasBacklog() && rendezvous.isEmpty();
  }

  /** The channel from a peer, for a caller that is about to make it wait for a message's body. */
  ReceiveChannel awaitingBody(int peer) {
    mayAwaitBodies = true;
    return receiveChannel(peer);
  }

  /** Whether any channel waits for the body of a message. */
  boolean awaitsBodies() {
    mayAwaitBodies = mayAwaitBodies && awaitsBodyFor(MessageTransfer.class);
    return mayAwaitBodies;
  }

  /** Whether any receive has matched a message and waits for its body. */
  boolean hasReceives() {
    return awaitsBodyFor(Receive.class);
  }

  private boolean awaitsBodyFor(Class<? extends MessageTransfer> target) {
    for (int i = 0; i < receiveChannels.size(); i++) {
      ReceiveChannel channel = receiveChannels.at(i);
      if (target.isInstance(channel.streaming) || !channel.cleared.isEmpty()) {
        return true;
      }
    }
    return false;
  }

  /** Shows the count of frames that each channel has sent. Any thread may ask. */
  void countFrames(ChannelCounts.Tally tally) {
    for (int i = 0; i < sendChannels.size(); i++) {
      SendChannel channel = sendChannels.at(i);
      tally.sent(channel.peer, channel.framesSent());
    }
  }

  boolean hasBacklog() {
    return !backlog.isEmpty() || !lent.isEmpty();
  }

  void listMoving(Consumer<Traffic> list) {
    for (SendChannel channel : backlog) {
      channel.listUnannounced(list);
    }
    for (int peer : receiveChannels.peers()) {
      receiveChannel(peer).listMatched(transport.rank(), list);
    }
  }

  void save(RecordWriter out) {
    Records.writeAll(out, rendezvous.toList(), "pending send");
    BitSet used = new BitSet();
    for (int[] peers : List.of(sendChannels.peers(), receiveChannels.peers())) {
      for (int peer : peers) {
        used.set(peer);
      }
    }
    for (int peer = used.nextSetBit(0); peer >= 0; peer = used.nextSetBit(peer + 1)) {
      SendChannel sending = sendChannels.get(peer);
      ReceiveChannel receiving = receiveChannels.get(peer);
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
      if (peer < 0 || peer >= transport.size()) {
        throw in.malformed("a channel to rank " + peer + " in a job of " + transport.size());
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
