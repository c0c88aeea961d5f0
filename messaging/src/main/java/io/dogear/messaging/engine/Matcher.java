package io.dogear.messaging.engine;

import io.dogear.base.jdk.Memory;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.messaging.MpiErrorException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Brings messages and receives together. Live, held and replayed traffic all come through here.
 *
 * <p>Invariant: no unexpected message matches a posted receive.
 */
final class Matcher {
  private static final int MAX_SPARES = 64;
  private static final int MAX_SPARE_BYTES = 256 << 10;

  private final Channels channels;
  private final long spareBytes;
  private final MatchQueue<Receive> posted = new MatchQueue<>(true);
  private final MatchQueue<UnexpectedMessage> unexpected = new MatchQueue<>(false);

  /** Receives of objects whose bytes have all come, and which wait for a thread of the program. */
  private final ArrayDeque<Receive> undecoded = new ArrayDeque<>();

  private final ArrayDeque<UnexpectedMessage> spares = new ArrayDeque<>();
  private List<Receive> loadedPosts = List.of();
  @Nullable MatchInterceptor interceptor;

  /** The last error that kept a frame from having any effect, so that the frame can come again. */
  @Nullable OutOfMemoryError retryableError;

  Matcher(Channels channels) {
    this.channels = channels;
    this.spareBytes = Math.min(MAX_SPARE_BYTES, channels.windowBytes() / MAX_SPARES);
  }

  void post(Receive receive) {
    UnexpectedMessage message = unexpected.find(receive.contextId, receive.source, receive.tag);
    if (message == null) {
      posted.add(receive);
    } else {
      message.unspill();
      unexpected.remove(message);
      receive(receive, message);
      if (spares.size() < MAX_SPARES && message.totalBytes <= spareBytes) {
        spares.push(message);
      }
    }
  }

  /** Gives a receive a message that is no longer in the queue. */
  void receive(Receive receive, UnexpectedMessage message) {
    if (message.isCancelled()) {
      receive.match(message);
      receive.breakOff();
    } else {
      deliver(receive, message, message.staged, Memory.BYTES, message.movedBytes);
    }
  }

  void cancel(Receive receive) {
    if (posted.contains(receive)) {
      posted.remove(receive);
      receive.markCancelled();
    }
  }

  /** Whether a receive has no message yet. */
  boolean isPosted(Receive receive) {
    return posted.contains(receive);
  }

  void fail(Receive receive, MpiErrorException cause) {
    posted.remove(receive);
    receive.markFailed(cause);
    receive.markComplete();
  }

  boolean isWithholding() {
    return interceptor != null && !interceptor.withheld().isEmpty();
  }

  @Nullable UnexpectedMessage probe(long contextId, int source, int tag) {
    return unexpected.find(contextId, source, tag);
  }

  /** The posted receive that would take such a message. */
  @Nullable Receive postedReceiveFor(Envelope envelope) {
    return posted.find(envelope.context().id(), envelope.source(), envelope.tag());
  }

  /**
   * Moves the newest unexpected message out of the heap, if the message is whole and its sender's
   * replayed messages take more than a window. Before the restart, this rank may have had a larger
   * heap.
   */
  void spillIfOverWindow(Envelope replayed) {
    ReceiveChannel channel = channels.receiveChannel(replayed.sender());
    channel.replayedBytes += replayed.totalBytes() + EagerLimits.OVERHEAD_BYTES;
    UnexpectedMessage message = unexpected.newest(replayed.context().id(), replayed.source());
    if (channel.replayedBytes > channels.windowBytes() && message != null) {
      message.spill();
    }
  }

  void claim(UnexpectedMessage message) {
    message.unspill();
    unexpected.remove(message);
    message.claimed = true;
  }

  /**
   * Takes the start of a message, with its first bytes.
   *
   * @return false if the message completed the last posted receive. The next frame then stays in
   *     its channel, so that the program can post a receive for it first
   */
  boolean onHead(MessageTransfer head, @Nullable Object base, long address, int bytes) {
    MatchInterceptor withholder =
        interceptor != null && interceptor.withholds(head.peer, head.contextId, head.tag)
            ? interceptor
            : null;
    Receive receive =
        withholder == null ? posted.find(head.contextId, head.source, head.tag) : null;
    if (receive != null) {
      posted.remove(receive);
      deliver(receive, head, base, address, bytes);
      return !posted.isEmpty() || !receive.isComplete();
    }
    UnexpectedMessage message;
    try {
      channels.announceWindow(head.peer);
      message = spares.isEmpty() ? new UnexpectedMessage() : spares.pop();
      message.expect(head, bytes);
    } catch (OutOfMemoryError e) {
      retryableError = e;
      throw e;
    }
    message.append(base, address, bytes);
    if (withholder == null) {
      unexpected.add(message);
    } else {
      withholder.withheld().add(message);
    }
    if (message.ticket == 0 && bytes < message.totalBytes) {
      channels.awaitingBody(head.peer).streaming = message;
    }
    return true;
  }

  private void deliver(
      Receive receive, MessageTransfer head, @Nullable Object base, long address, long bytes) {
    receive.match(head);
    if (interceptor != null) {
      interceptor.onMatch(receive);
    }
    if (receive.ticket != 0) {
      channels.awaitingBody(receive.peer).cleared.add(receive);
      channels.sendChannel(receive.peer).signal(Traffic.Signal.CLEAR, receive.ticket);
      return;
    }
    receive.accept(base, address, bytes);
    channels.release(receive.peer, receive.totalBytes);
    streamOrFinish(receive);
  }

  void onBody(int peer, long ticket) {
    Receive receive = channels.receiveChannel(peer).cleared.poll();
    if (receive == null || receive.ticket != ticket) {
      throw new IllegalStateException("rank " + peer + " sent a body that was not asked for");
    }
    streamOrFinish(receive);
  }

  private void streamOrFinish(Receive receive) {
    if (receive.movedBytes < receive.totalBytes) {
      channels.awaitingBody(receive.peer).streaming = receive;
    } else if (receive.staged == null) {
      receive.markComplete();
    } else {
      undecoded.add(receive);
    }
  }

  /** Takes the next bytes from a peer, and answers as {@link #onHead} does. */
  boolean onData(int peer, @Nullable Object base, long address, int bytes) {
    ReceiveChannel channel = channels.receiveChannel(peer);
    MessageTransfer target = Objects.requireNonNull(channel.streaming, "bytes of no message");
    if (target.movedBytes + bytes >= target.totalBytes) {
      channel.streaming = null;
    }
    if (target instanceof Receive receive) {
      receive.accept(base, address, bytes);
      streamOrFinish(receive);
      return !posted.isEmpty() || !receive.isComplete();
    }
    ((UnexpectedMessage) target).append(base, address, bytes);
    return true;
  }

  void onSignal(int peer, int kind, long value) {
    switch (kind) {
      case Traffic.Signal.CLEAR -> channels.onClear(peer, value);
      case Traffic.Signal.CANCEL -> dropIfUnmatched(peer, value);
      case Traffic.Signal.CANCELLED -> channels.onCancelled(value);
      case Traffic.Signal.CREDIT -> channels.sendChannel(peer).credit(value);
      case Traffic.Signal.BROKEN -> breakOff(channels.receiveChannel(peer));
      default -> throw new IllegalStateException("rank " + peer + " sent signal " + kind);
    }
  }

  /** A message that nothing has matched is dropped, as if its send had failed from the start. */
  private void breakOff(ReceiveChannel channel) {
    MessageTransfer target = Objects.requireNonNull(channel.streaming, "the end of no message");
    channel.streaming = null;
    if (target instanceof Receive receive) {
      receive.breakOff();
      return;
    }
    UnexpectedMessage message = (UnexpectedMessage) target;
    message.markCancelled();
    channels.release(message.peer, message.totalBytes);
    if (!message.claimed) {
      unexpected.remove(message);
    }
  }

  private void dropIfUnmatched(int peer, long ticket) {
    for (UnexpectedMessage message : unexpected.toList()) {
      if (message.peer == peer && message.ticket == ticket) {
        unexpected.remove(message);
        channels.sendChannel(peer).signal(Traffic.Signal.CANCELLED, ticket);
        return;
      }
    }
  }

  /** Completes the receives of objects, and returns how many. */
  int decodeObjects() {
    int decoded = 0;
    for (Receive receive; (receive = undecoded.poll()) != null; decoded++) {
      receive.decode();
    }
    return decoded;
  }

  /** Whether the {@link Shortcut} may take the next message, as nothing here has a claim on it. */
  boolean isBypassable() {
    return posted.isEmpty() && unexpected.isEmpty() && interceptor == null;
  }

  /** The same, for the next message with this envelope. Others may wait unexpected. */
  boolean isBypassable(long contextId, int source, int tag) {
    return posted.isEmpty()
        && interceptor == null
        && (unexpected.isEmpty() || unexpected.find(contextId, source, tag) == null);
  }

  long unexpectedSoFar() {
    return unexpected.added();
  }

  boolean hasReceives() {
    return !posted.isEmpty() || !undecoded.isEmpty();
  }

  void listUnexpected(int rank, Consumer<Traffic> list) {
    for (UnexpectedMessage message : unexpected.toList()) {
      list.accept(message.asTraffic(rank));
    }
    if (interceptor != null) {
      interceptor.withheld().forEach(message -> list.accept(message.asTraffic(rank)));
    }
  }

  List<UnexpectedMessage> unexpectedMessages() {
    return unexpected.toList();
  }

  List<Receive> postedReceives() {
    return posted.toList();
  }

  /** Matches or queues a message that has been withheld. */
  void offer(UnexpectedMessage message) {
    Receive receive = posted.find(message.contextId, message.source, message.tag);
    if (receive == null) {
      unexpected.add(message);
    } else {
      posted.remove(receive);
      receive(receive, message);
    }
  }

  void save(RecordWriter out) {
    Records.writeAll(out, posted.toList(), "pending receive");
    Records.writeAll(out, undecoded, "pending receive");
  }

  void load(RecordReader in) {
    loadedPosts = Records.readAll(in, Receive.class);
    undecoded.addAll(Records.readAll(in, Receive.class));
  }

  void loaded() {
    loadedPosts.forEach(posted::add);
    loadedPosts = List.of();
  }
}
