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
  private final @Nullable SendChannel[] outlets;
  private final @Nullable ReceiveChannel[] inlets;
  private final FrameFiller filler = new FrameFiller();
  private final RendezvousSends tickets = new RendezvousSends();
  private final ArrayDeque<SendChannel> backlog = new ArrayDeque<>();
  private List<Send> loadedTickets = List.of();

  Channels(Transport transport, EagerLimits limits) {
    this.transport = transport;
    this.limits = limits;
    this.outlets = new SendChannel[transport.size()];
    this.inlets = new ReceiveChannel[transport.size()];
  }

  SendChannel outlet(int peer) {
    SendChannel outlet = outlets[peer];
    if (outlet == null) {
      outlet = new SendChannel(transport, peer, filler, limits, tickets, backlog);
      outlets[peer] = outlet;
    }
    return outlet;
  }

  ReceiveChannel inlet(int peer) {
    ReceiveChannel inlet = inlets[peer];
    if (inlet == null) {
      inlet = new ReceiveChannel();
      inlets[peer] = inlet;
    }
    return inlet;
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
    ReceiveChannel inlet = inlet(peer);
    inlet.owedBytes += messageBytes + EagerLimits.OVERHEAD_BYTES;
    if (inlet.owedBytes > limits.windowBytes() >> 3) {
      outlet(peer).signal(Traffic.Signal.CREDIT, inlet.owedBytes);
      inlet.owedBytes = 0;
    }
  }

  /** Tells a peer its window, unless it knows already. */
  void tellWindow(int peer) {
    ReceiveChannel inlet = inlet(peer);
    if (!inlet.knowsWindow && peer != transport.rank()) {
      outlet(peer).mark(new Marker(Marker.WINDOW, limits.windowBytes(), 0));
    }
    inlet.knowsWindow = true;
  }

  long windowBytes() {
    return limits.windowBytes();
  }

  /** The sends that have been announced and wait for their receives. */
  List<Send> awaitingReceives() {
    return tickets.toList();
  }

  /** Has the release of a message give no credit back. */
  void lend(int peer, long messageBytes) {
    inlet(peer).owedBytes -= messageBytes + EagerLimits.OVERHEAD_BYTES;
  }

  void onClear(int peer, long ticket) {
    Send send = tickets.take(ticket);
    // A send that was being given up has found its receive after all.
    send.begin();
    send.stage = Send.CLEARED;
    outlet(peer).send(send);
  }

  void onCancelled(long ticket) {
    tickets.take(ticket).withdraw();
  }

  boolean hasSends() {
    for (SendChannel outlet : backlog) {
      if (outlet.hasSends()) {
        return true;
      }
    }
    return !tickets.isEmpty();
  }

  boolean hasReceives() {
    for (ReceiveChannel inlet : inlets) {
      if (inlet != null && (inlet.streaming instanceof Receive || !inlet.cleared.isEmpty())) {
        return true;
      }
    }
    return false;
  }

  boolean hasBacklog() {
    return !backlog.isEmpty();
  }

  void listMoving(Consumer<Traffic> list) {
    for (SendChannel outlet : backlog) {
      outlet.listUnannounced(list);
    }
    for (ReceiveChannel inlet : inlets) {
      if (inlet != null) {
        inlet.listMatched(transport.rank(), list);
      }
    }
  }

  void save(RecordWriter out) {
    Records.writeAll(out, tickets.toList(), "pending send");
    for (int peer = 0; peer < outlets.length; peer++) {
      SendChannel outlet = outlets[peer];
      ReceiveChannel inlet = inlets[peer];
      if ((outlet != null && !outlet.isPristine()) || (inlet != null && !inlet.isPristine())) {
        out.writeInt(peer);
        outlet(peer).save(out);
        inlet(peer).save(out);
      }
    }
    out.writeInt(END);
  }

  void load(RecordReader in) {
    loadedTickets = Records.readAll(in, Send.class);
    for (int peer = in.readInt(); peer != END; peer = in.readInt()) {
      if (peer < 0 || peer >= outlets.length) {
        throw in.malformed("a channel to rank " + peer + " in a job of " + outlets.length);
      }
      outlet(peer).load(in);
      inlet(peer).load(in);
    }
  }

  void loaded() {
    loadedTickets.forEach(tickets::add);
    loadedTickets = List.of();
  }
}
