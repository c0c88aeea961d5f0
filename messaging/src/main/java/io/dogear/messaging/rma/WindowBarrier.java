package io.dogear.messaging.rma;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.MpiErrorException;
import org.jspecify.annotations.Nullable;

/**
 * A fence, or the barrier before a window is freed. Each rank first has its own accesses confirmed,
 * and then takes part in a dissemination barrier. So once any rank leaves, all accesses of the
 * epoch have taken effect, and a target never has to keep an access of the next epoch back.
 *
 * <p>Two ranks need no confirmation from each other. The barrier's one frame is behind the accesses
 * in the same channel, and there is no third rank that could get ahead of them.
 */
final class WindowBarrier extends Synchronization {
  private Verb verb = Verb.FENCE;
  private FlushWait before;
  private FlushWait after;

  /** How far away the peers of the current round are. */
  private int distance = 1;

  /** The number of this round's frame, or 0 before that is issued. */
  private long signal;

  WindowBarrier() {
    super(null);
    before = new FlushWait();
    after = before;
  }

  WindowBarrier(Window window, Verb verb) {
    super(window);
    this.verb = verb;
    before = new FlushWait(window);
    after = new FlushWait(window);
    // Only the target can refuse an access to a dynamic window, and the fence must report that.
    boolean pair = verb == Verb.FENCE && window.size() == 2 && !window.memory().isDynamic();
    for (WindowLink link : window.unsettledLinks()) {
      if (pair && link.rank != window.rank()) {
        after.local(link);
      } else {
        before.remote(link);
      }
    }
  }

  @Override
  boolean step() {
    if (!before.step()) {
      return false;
    }
    Window window = window();
    for (; distance < window.size(); distance *= 2) {
      WindowLink to = window.link(window.neighbour(distance));
      WindowLink from = window.link(window.neighbour(-distance));
      if (signal == 0) {
        signal = to.signal(verb, 0);
      }
      if (!to.hasSent(signal) || !from.hasNotice(verb)) {
        return false;
      }
      from.takeNotice(verb);
      signal = 0;
    }
    if (verb == Verb.FREE) {
      window.close();
    }
    return after.step();
  }

  @Override
  @Nullable MpiErrorException completeAccesses() {
    MpiErrorException first = before.completeAccesses();
    MpiErrorException second = after.completeAccesses();
    return first != null ? first : second;
  }

  private boolean isInRounds() {
    return before.isOver() && distance < window().size();
  }

  @Override
  int awaitedRank() {
    return isInRounds()
        ? window().neighbour(-distance)
        : (before.isOver() ? after : before).awaitedRank();
  }

  @Override
  String need() {
    return isInRounds() ? "%s to do its part of the window's " + verb.methodName() : FlushWait.NEED;
  }

  @Override
  @Nullable String awaitedCall() {
    boolean missing = isInRounds() && !window().link(awaitedRank()).hasNotice(verb);
    return missing ? verb.methodName() : null;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeInt(verb.code());
    out.writeReference(before, "flush");
    out.writeReference(after, "flush");
    out.writeInt(distance);
    out.writeLong(signal);
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    verb = Verb.read(in);
    before = in.read(FlushWait.class);
    after = in.read(FlushWait.class);
    distance = in.readInt();
    signal = in.readLong();
  }
}
