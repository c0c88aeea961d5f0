package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import org.jspecify.annotations.Nullable;

/**
 * A partial result that is sent and combined in the same round, and so cannot be updated in place.
 * The result alternates between the output and a spare slice, in such an order that the last update
 * goes to the output if it can.
 */
final class PartialResult {
  private final ScheduleBuilder plan;
  private final BufferSlice output;
  private @Nullable BufferSlice spare;
  private BufferSlice current;
  private int updatesLeft;

  PartialResult(ScheduleBuilder plan, BufferSlice input, BufferSlice output, int updates) {
    this.plan = plan;
    this.output = output;
    current = input;
    updatesLeft = updates;
  }

  BufferSlice current() {
    return current;
  }

  /** Combines a rank's partial result with this one. */
  void combine(int from) {
    BufferSlice own = current;
    plan.combine(from, own, next());
  }

  /** Moves to the slice that the next update writes. */
  BufferSlice next() {
    boolean wantsOutput = updatesLeft-- % 2 == 1;
    if (current.equals(output) || !(wantsOutput || current.equals(spare))) {
      spare = spare == null ? plan.scratch(output) : spare;
      current = spare;
    } else {
      current = output;
    }
    return current;
  }

  void finish() {
    plan.copy(current, output);
  }
}
