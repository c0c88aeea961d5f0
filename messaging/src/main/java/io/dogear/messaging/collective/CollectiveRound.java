package io.dogear.messaging.collective;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.CompletionOutlook;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.FinalizingRanks;
import io.dogear.messaging.engine.Operation;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import io.dogear.messaging.engine.Shortcut;
import io.dogear.messaging.reduce.ReduceBuffers;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sends and receives that a collective has under way. They are used again, round by round. */
final class CollectiveRound {
  /** The most frames that are read from one peer before the others have their turn. */
  private static final int MAX_FRAMES = 64;

  private Send[] sends = {};
  private RoundReceive[] receives = {};
  private int sending;
  private int receiving;

  // How many of each, from the first on, are known to be complete.
  private int sent;
  private int received;

  /** The send to bind next. It joins the round only once it has started. */
  Send nextSend() {
    if (sending == sends.length) {
      sends = grown(sends, Send::new);
    }
    return sends[sending];
  }

  void start(Engine engine, Send send) {
    engine.start(send);
    sending++;
  }

  /** The receive to bind next. It joins the round only once it has started. */
  RoundReceive nextReceive() {
    if (receiving == receives.length) {
      receives = grown(receives, RoundReceive::new);
    }
    return receives[receiving];
  }

  void start(Engine engine, RoundReceive roundReceive) {
    engine.start(roundReceive.receive());
    receiving++;
  }

  private static <T> T[] grown(T[] pool, Supplier<T> blank) {
    T[] larger = Arrays.copyOf(pool, 2 * pool.length + 1);
    for (int i = pool.length; i < larger.length; i++) {
      larger[i] = blank.get();
    }
    return larger;
  }

  boolean isEmpty() {
    return sending == 0 && receiving == 0;
  }

  /**
   * Moves the frames that the round needs, and returns how many. Whatever a peer has sent after its
   * message stays in the channel.
   */
  int moveFrames(Shortcut shortcut) {
    int frames = shortcut.flush();
    for (int i = received; i < receiving; i++) {
      Receive receive = receives[i].receive();
      int left = MAX_FRAMES;
      while (left > 0 && !receive.isComplete() && shortcut.readFrom(receive.source()) > 0) {
        left--;
      }
      frames += MAX_FRAMES - left;
    }
    for (int i = sent; i < sending; i++) {
      if (sends[i].awaitsReceive()) {
        frames += shortcut.readFrom(sends[i].destination());
      }
    }
    return frames;
  }

  /**
   * Ends the round if all of it is complete.
   *
   * @throws MpiErrorException if a message is not the one that was due, or could not be sent
   */
  boolean tryEnd(int signature) {
    while (received < receiving && receives[received].receive().isComplete()) {
      MpiErrorException fault = receives[received].fault(signature);
      if (fault != null) {
        throw fault;
      }
      received++;
    }
    for (; sent < sending && sends[sent].isComplete(); sent++) {
      MpiErrorException fault = sends[sent].failure();
      if (fault != null) {
        throw fault;
      }
    }
    return tryClose();
  }

  /** Ends the round if all of it is complete, in whatever way. */
  boolean tryAbandon() {
    while (received < receiving && receives[received].receive().isComplete()) {
      received++;
    }
    while (sent < sending && sends[sent].isComplete()) {
      sent++;
    }
    return tryClose();
  }

  private boolean tryClose() {
    if (sent < sending || received < receiving) {
      return false;
    }
    for (int i = 0; i < sending; i++) {
      CollectiveBuffers.unbind(sends[i].region());
    }
    for (int i = 0; i < receiving; i++) {
      receives[i].release();
    }
    sending = 0;
    receiving = 0;
    sent = 0;
    received = 0;
    return true;
  }

  /** Throws the fault of any complete receive, even one behind a message that will never come. */
  void inspect(int signature) {
    for (int i = received; i < receiving; i++) {
      RoundReceive roundReceive = receives[i];
      MpiErrorException fault =
          roundReceive.receive().isComplete() ? roundReceive.fault(signature) : null;
      if (fault != null) {
        throw fault;
      }
    }
  }

  /** A world rank that is in {@code Finalize} and that the round needs, or -1. */
  int missingRank(FinalizingRanks finalizing) {
    for (int i = received; i < receiving; i++) {
      Receive receive = receives[i].receive();
      if (finalizing.of(receive, receive.source()) == CompletionOutlook.NONE) {
        return receive.source();
      }
    }
    for (int i = sent; i < sending; i++) {
      if (finalizing.of(sends[i]) == CompletionOutlook.NONE) {
        return sends[i].destination();
      }
    }
    return -1;
  }

  /** The peers that the round still needs. A collective addresses its peers by world rank. */
  List<AwaitedPeer> awaitedPeers() {
    return Stream.<Operation>concat(
            Arrays.stream(receives).limit(receiving).map(RoundReceive::receive),
            Arrays.stream(sends).limit(sending))
        .flatMap(operation -> operation.awaitedPeers(IntUnaryOperator.identity()).stream())
        .toList();
  }

  /** Withdraws whatever can be withdrawn. */
  void cancel(Engine engine) {
    // Those that failed to start may be bound too.
    sends = Arrays.copyOf(sends, sending);
    receives = Arrays.copyOf(receives, receiving);
    Arrays.stream(sends).forEach(engine::cancel);
    Arrays.stream(receives)
        .map(RoundReceive::receive)
        .filter(r -> !r.isComplete())
        .forEach(engine::cancel);
  }

  void save(RecordWriter out) {
    Records.writeAll(out, List.of(sends).subList(0, sending), "send");
    Records.writeAll(out, List.of(receives).subList(0, receiving), "receive");
  }

  void load(RecordReader in) {
    sends = Records.readAll(in, Send.class).toArray(Send[]::new);
    receives = Records.readAll(in, RoundReceive.class).toArray(RoundReceive[]::new);
    sending = sends.length;
    receiving = receives.length;
  }

  void restore(@Nullable ReduceBuffers reduceBuffers) {
    Arrays.stream(receives).forEach(roundReceive -> roundReceive.restore(reduceBuffers));
  }
}
