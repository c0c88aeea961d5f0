package io.dogear.messaging.file;

import io.dogear.base.jdk.Memory;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Operation;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * The part of a two-phase transfer that moves a rank's own data to or from the aggregators.
 *
 * <p>All ranks take the stripes in one order: the first of each domain, then the second of each,
 * and so on. So the earliest unfinished stripe can always go on, however few requests a rank has
 * open.
 */
final class Contributor {
  /** A rank sends no more while the data of this many whole stripes is on its way. */
  private static final int OPEN_STRIPES = 2;

  /** The positions that remain in one domain, and the round of the first of them. */
  private record Remainder(long from, long to, long round, int domain) {}

  /** A request, and in a read the receive for its reply. */
  private record OpenRequest(long position, int bytes, Send send, @Nullable Receive reply) {
    Operation awaited() {
      return reply == null || !send.isComplete() ? send : reply;
    }
  }

  private final PriorityQueue<Remainder> remainders =
      new PriorityQueue<>(
          Comparator.comparingLong(Remainder::round).thenComparingInt(Remainder::domain));
  private final ArrayDeque<OpenRequest> open = new ArrayDeque<>();
  private long openBytes;

  /** Divides the data among the domains, and returns its first offset for each rank. */
  long[] begin(FileData data, FileDomains domains) {
    long[] firstOffsets = new long[domains.ranks()];
    Arrays.fill(firstOffsets, FileDomains.NONE);
    for (long from = data.start(); from < data.end(); ) {
      long offset = data.view().offsetOf(from);
      int domain = domains.domainOf(offset);
      long to = data.view().positionAt(domains.endOfDomain(domain), from, data.end());
      firstOffsets[domains.rankOf(domain)] = offset;
      remainders.add(new Remainder(from, to, domains.roundOf(offset), domain));
      from = to;
    }
    return firstOffsets;
  }

  boolean isDone() {
    return remainders.isEmpty() && open.isEmpty();
  }

  /** Does what can be done without waiting, and says whether that was anything. */
  boolean advance(Engine engine, TwoPhaseTransfer transfer) {
    boolean advanced = false;
    while (!open.isEmpty() && open.getFirst().awaited().isComplete()) {
      retire(open.removeFirst(), transfer);
      advanced = true;
    }
    long most = (long) OPEN_STRIPES * transfer.domains().stripeBytes();
    for (int left = transfer.domains().aggregators();
        left > 0 && !remainders.isEmpty() && openBytes < most;
        left--) {
      request(engine, remainders.remove(), transfer);
      advanced = true;
    }
    return advanced;
  }

  private void request(Engine engine, Remainder rest, TwoPhaseTransfer transfer) {
    FileData data = transfer.data();
    FileDomains domains = transfer.domains();
    StripeMessages messages = transfer.messages();
    long offset = data.view().offsetOf(rest.from);
    long to = data.view().positionAt(domains.endOfStripe(offset), rest.from, rest.to);
    long next = to < rest.to ? data.view().offsetOf(to) : FileDomains.NONE;
    if (to < rest.to) {
      remainders.add(new Remainder(to, rest.to, domains.roundOf(next), rest.domain));
    }
    PieceList pieces = new PieceList(next);
    data.view().walk(pieces, -domains.startOfStripe(offset), rest.from, to);
    int bytes = pieces.bytes();
    int head = pieces.encodedBytes();
    int size = data.writes() ? head + bytes : head;
    byte[] message = messages.array(size);
    pieces.writeTo(message);
    if (data.writes()
        && !transfer.attempt(() -> data.pack(rest.from, message, Memory.BYTES + head, bytes))) {
      // The aggregator still waits for a request, and must not write what the array held before.
      new PieceList(next).writeTo(message);
    }
    int aggregator = domains.rankOf(rest.domain);
    Receive reply =
        data.writes() ? null : messages.receive(engine, aggregator, StripeMessages.REPLY, bytes);
    Send send = messages.send(engine, aggregator, StripeMessages.REQUEST, message, size);
    add(new OpenRequest(rest.from, bytes, send, reply));
  }

  private void add(OpenRequest request) {
    open.addLast(request);
    openBytes += request.bytes;
  }

  private void retire(OpenRequest request, TwoPhaseTransfer transfer) {
    openBytes -= request.bytes;
    transfer.messages().recycle(request.send);
    Receive reply = request.reply;
    if (reply == null) {
      transfer.addMoved(request.bytes);
      return;
    }
    byte[] found = StripeMessages.contents(reply);
    transfer.attempt(
        () -> transfer.data().unpack(request.position, found, Memory.BYTES, reply.receivedBytes()));
    transfer.addMoved(reply.receivedBytes());
    transfer.messages().recycle(reply);
  }

  List<AwaitedPeer> awaitedPeers(StripeMessages messages) {
    OpenRequest oldest = open.peekFirst();
    return oldest == null
        ? List.of()
        : oldest.awaited().awaitedPeers(messages.comm().group()::worldRank);
  }

  void save(RecordWriter out) {
    out.writeInt(remainders.size());
    for (Remainder rest : remainders) {
      out.writeLong(rest.from);
      out.writeLong(rest.to);
      out.writeLong(rest.round);
      out.writeInt(rest.domain);
    }
    out.writeInt(open.size());
    for (OpenRequest request : open) {
      out.writeLong(request.position);
      out.writeInt(request.bytes);
      out.writeReference(request.send, "request to an aggregator");
      out.writeReference(request.reply, "reply of an aggregator");
    }
  }

  void load(RecordReader in) {
    for (int left = in.readCount(); left > 0; left--) {
      remainders.add(new Remainder(in.readLong(), in.readLong(), in.readLong(), in.readInt()));
    }
    for (int left = in.readCount(); left > 0; left--) {
      add(
          new OpenRequest(
              in.readLong(), in.readInt(), in.read(Send.class), in.readNullable(Receive.class)));
    }
  }
}
