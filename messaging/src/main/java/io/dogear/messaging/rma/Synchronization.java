package io.dogear.messaging.rma;

import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.messaging.MessageContext;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.CompletionOutlook;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.FinalizingRanks;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What remains of a call on a window once the call has sent what it can. */
public abstract class Synchronization implements Stateful {
  private @Nullable Window window;
  private boolean done;
  private @Nullable MpiErrorException failure;

  Synchronization(@Nullable Window window) {
    this.window = window;
  }

  final Window window() {
    return requireNonNull(window);
  }

  /** Does what can be done now, and says whether the wait is over. It may be called again. */
  public final boolean advance() {
    if (!done && step()) {
      done = true;
      failure = completeAccesses();
    }
    return done;
  }

  abstract boolean step();

  /** Ends the accesses that this call completes, if any, and returns the first one's failure. */
  @Nullable MpiErrorException completeAccesses() {
    return null;
  }

  /** Why the call has failed, once it is over. */
  public final @Nullable MpiErrorException failure() {
    return failure;
  }

  /** Is told that the wait has lasted much longer than an answer takes. */
  public void hurry() {}

  /** The rank in the window that the call waits for at the moment. */
  abstract int awaitedRank();

  /** What the call waits for, with {@code %s} for that rank. */
  abstract String need();

  /** The method that the awaited rank's program must call, or null if its rank answers anyway. */
  @Nullable String awaitedCall() {
    return null;
  }

  /** Any thread may ask, but unless it holds the engine the answer is only good for a report. */
  public final List<AwaitedPeer> awaitedPeers() {
    return done ? List.of() : List.of(awaited(window().id(), awaitedPeer(), need()));
  }

  static AwaitedPeer awaited(long window, int peer, String need) {
    return new AwaitedPeer(new MessageContext(window), peer, Engine.ANY_TAG, false, need);
  }

  private int awaitedPeer() {
    return window().worldRank(awaitedRank());
  }

  /** What could still end the wait, given the ranks that are in {@code Finalize}. */
  public final CompletionOutlook outlook(Engine engine) {
    return advance() || awaitedCall() == null
        ? CompletionOutlook.OPEN
        : engine.finalizing().ofMessage(new MessageContext(window().id()), awaitedPeer());
  }

  /** Ends a wait whose outlook is not open with an error. */
  public final void giveUp() {
    String what = "the window's %s will never come".formatted(awaitedCall());
    failure = FinalizingRanks.failure(what, awaitedPeer());
    done = true;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeReference(window, "window");
    out.writeBoolean(done);
    MpiErrorException.save(out, failure);
  }

  @Override
  public void loadRecord(RecordReader in) {
    window = in.read(Window.class);
    done = in.readBoolean();
    failure = MpiErrorException.load(in);
  }
}
