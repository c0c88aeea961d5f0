package io.dogear.messaging.file;

import io.dogear.base.jdk.Memory;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * The part of a two-phase transfer that reads or writes one domain, a stripe at a time. It skips
 * the stripes in which no rank has a piece. Where ranks write the same byte, the highest rank's
 * stays.
 */
final class Aggregator {
  /** A read skips the blocks of 64 KiB in which no rank has a piece. */
  private static final int BLOCK_SHIFT = 16;

  /** Each rank's next offset in the domain. */
  private long[] next = {};

  /** The lowest of {@link #next}, which lies in the present stripe. */
  private long lowest = FileDomains.NONE;

  /** The ranks below this one have no request for the present stripe, or theirs is in the inbox. */
  private int rank;

  private final List<Receive> inbox = new ArrayList<>();
  private final ArrayDeque<Send> replies = new ArrayDeque<>();

  /** Goes on to the stripe that has the lowest of these offsets, one for each rank. */
  void expect(long[] offsets) {
    next = offsets;
    rank = 0;
    lowest = FileDomains.NONE;
    for (long offset : offsets) {
      lowest = Math.min(lowest, offset);
    }
  }

  boolean isDone() {
    return lowest == FileDomains.NONE && replies.isEmpty();
  }

  /** Does what can be done without waiting, and says whether that was anything. */
  boolean advance(Engine engine, TwoPhaseTransfer transfer) {
    boolean advanced = false;
    while (!replies.isEmpty() && replies.getFirst().isComplete()) {
      transfer.messages().recycle(replies.removeFirst());
      advanced = true;
    }
    if (lowest == FileDomains.NONE) {
      return advanced;
    }
    long end = transfer.domains().endOfStripe(lowest);
    for (; rank < next.length; rank++) {
      if (next[rank] < end) {
        Receive request = transfer.messages().receiveRequest(engine, rank);
        if (request == null) {
          return advanced;
        }
        inbox.add(request);
        advanced = true;
      }
    }
    if (!replies.isEmpty() || !inbox.stream().allMatch(Receive::isComplete)) {
      return advanced;
    }
    serve(engine, transfer, transfer.domains().startOfStripe(lowest), end);
    return true;
  }

  private void serve(Engine engine, TwoPhaseTransfer transfer, long start, long end) {
    List<PieceList> lists =
        inbox.stream().map(request -> new PieceList(StripeMessages.contents(request))).toList();
    int bytes = (int) (end - start);
    try (IoBuffer stripe = IoBuffer.take(bytes)) {
      if (transfer.data().writes()) {
        transfer.attempt(() -> write(transfer.file(), lists, stripe, start, bytes));
      } else {
        int[] found = {0};
        transfer.attempt(() -> found[0] = read(transfer.file(), lists, stripe, start, bytes));
        reply(engine, transfer.messages(), lists, stripe, found[0]);
      }
    }
    for (int i = 0; i < inbox.size(); i++) {
      next[inbox.get(i).source()] = lists.get(i).next();
      transfer.messages().recycle(inbox.get(i));
    }
    inbox.clear();
    expect(next);
  }

  /** Writes only the bytes that some rank has given, since the others may be anyone's. */
  private void write(SharedFile file, List<PieceList> lists, IoBuffer stripe, long start, int bytes)
      throws IOException {
    int alignment = 1 << 30;
    for (PieceList list : lists) {
      alignment |= list.alignment();
    }
    int shift = Integer.numberOfTrailingZeros(alignment);
    BitSet covered = new BitSet((bytes >> shift) + 1);
    for (int i = 0; i < lists.size(); i++) {
      byte[] message = StripeMessages.contents(inbox.get(i));
      lists.get(i).scatter(message, stripe.address(), bytes, covered, shift);
    }
    Extents extents = new Extents();
    int packed = 0;
    for (int bit = covered.nextSetBit(0); bit >= 0; ) {
      int after = covered.nextClearBit(bit);
      int at = bit << shift;
      int length = (after - bit) << shift;
      if (at > packed) {
        Memory.copy(null, stripe.address() + at, null, stripe.address() + packed, length);
      }
      extents.run(start + at, length);
      packed += length;
      bit = covered.nextSetBit(after);
    }
    file.write(stripe.slice(0, packed), extents);
  }

  /** Returns the offset in the stripe up to which all pieces have been read. */
  private static int read(
      SharedFile file, List<PieceList> lists, IoBuffer stripe, long start, int bytes)
      throws IOException {
    BitSet wanted = new BitSet();
    lists.forEach(list -> list.markBlocks(wanted, BLOCK_SHIFT));
    for (int block = wanted.nextSetBit(0); block >= 0; ) {
      int after = wanted.nextClearBit(block);
      int at = block << BLOCK_SHIFT;
      int length = Math.min(bytes, after << BLOCK_SHIFT) - at;
      int found = file.read(stripe.slice(at, length), start + at);
      if (found < length) {
        return at + found;
      }
      block = wanted.nextSetBit(after);
    }
    return bytes;
  }

  private void reply(
      Engine engine, StripeMessages messages, List<PieceList> lists, IoBuffer stripe, int found) {
    for (int i = 0; i < lists.size(); i++) {
      byte[] reply = messages.array(lists.get(i).bytes());
      int bytes = lists.get(i).gather(stripe.address(), found, reply);
      replies.add(messages.send(engine, inbox.get(i).source(), StripeMessages.REPLY, reply, bytes));
    }
  }

  List<AwaitedPeer> awaitedPeers(StripeMessages messages) {
    int awaited = rank;
    if (lowest == FileDomains.NONE || awaited == next.length) {
      return List.of();
    }
    int world = messages.comm().group().worldRank(awaited);
    return List.of(
        new AwaitedPeer(messages.comm().collectiveContext(), world, StripeMessages.REQUEST, false));
  }

  void save(RecordWriter out) {
    out.writeInt(next.length);
    for (long offset : next) {
      out.writeLong(offset);
    }
    out.writeInt(rank);
    Records.writeAll(out, inbox, "request of a rank");
    Records.writeAll(out, replies, "reply to a rank");
  }

  void load(RecordReader in) {
    long[] offsets = new long[in.readCount()];
    for (int i = 0; i < offsets.length; i++) {
      offsets[i] = in.readLong();
    }
    expect(offsets);
    rank = in.readInt();
    inbox.addAll(Records.readAll(in, Receive.class));
    replies.addAll(Records.readAll(in, Send.class));
  }
}
