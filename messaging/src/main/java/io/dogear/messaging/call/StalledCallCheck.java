package io.dogear.messaging.call;

import io.dogear.messaging.engine.CompletionOutlook;
import io.dogear.messaging.engine.Engine;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Watches one call that has been idle for a while, lists it as a {@link BlockedCall}, and ends it
 * if it waits for a rank that is in {@code Finalize}.
 *
 * <p>Two kinds of wait are left alone while another thread of the program can run: a receive that a
 * message from this rank could match, and any wait of a daemon thread, which the program may leave
 * behind on purpose. Threads are looked at several times, since a thread that has just been woken
 * still seems to wait.
 */
final class StalledCallCheck {
  private static final long LOOK_NANOS = 100_000_000;
  private static final int IDLE_LOOKS = 3;
  private static final int LOOKS_PER_LISTING = 16;

  private final Call call;
  private final Engine engine;
  private final ProgramThreads threads;
  private final long sinceNanos = System.nanoTime();
  private long lookedNanos = sinceNanos;
  private long looks;
  private @Nullable String unreceived;
  private int idleLooks;
  private int idleCallerLooks;

  StalledCallCheck(Call call, Engine engine, ProgramThreads threads) {
    this.call = call;
    this.engine = engine;
    this.threads = threads;
  }

  /**
   * Looks at the call, unless the last look was a moment ago.
   *
   * @param finalized whether another thread has closed the rank, so that the call never ends
   */
  void look(boolean finalized) {
    long now = System.nanoTime();
    if (now - lookedNanos < LOOK_NANOS) {
      return;
    }
    lookedNanos = now;
    list();
    if (finalized) {
      return;
    }
    if (call instanceof FinalizeCall last) {
      // A thread that serves other ranks' requests may go on doing so while this one finalizes.
      idleCallerLooks = threads.callersAreIdle() ? idleCallerLooks + 1 : 0;
      if (idleCallerLooks >= IDLE_LOOKS) {
        last.announce(engine);
      }
    }
    CompletionOutlook outlook = call.outlook(engine);
    threads.setStranded(outlook != CompletionOutlook.OPEN);
    if (outlook == CompletionOutlook.OPEN) {
      idleLooks = 0;
    } else if (outlook == CompletionOutlook.NONE && !Thread.currentThread().isDaemon()) {
      call.giveUp(engine);
    } else {
      idleLooks = threads.allAreIdle() ? idleLooks + 1 : 0;
      if (idleLooks >= IDLE_LOOKS) {
        call.giveUp(engine);
      }
    }
  }

  private void list() {
    Thread thread = Thread.currentThread();
    try {
      if (++looks % LOOKS_PER_LISTING == 0 && call.needsMessage()) {
        List<String> messages = engine.describeUnexpected();
        unreceived = messages.isEmpty() ? null : String.join(", ", messages);
      }
      threads.blocked.put(
          thread.threadId(), new BlockedCall(thread, call, sinceNanos, lookedNanos, unreceived));
    } catch (OutOfMemoryError e) {
      // A report can wait, and must not make the program's call fail.
    }
  }

  /** Notes that the call waits no more. */
  void end() {
    if (looks > 0) {
      threads.blocked.remove(Thread.currentThread().threadId());
    }
    threads.setStranded(false);
  }
}
