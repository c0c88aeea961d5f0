package io.dogear.messaging.collective.schedule;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.comm.ContextHash;
import java.util.ArrayList;
import java.util.List;

/** One rank's steps in one collective, and what they need. It refers to none of the buffers. */
public final class CollectiveSchedule {
  private final List<ScheduleStep> steps = new ArrayList<>();
  private long scratchBytes;
  private long slots;
  private long agreed;

  /** Where the next scratch slice begins; past segments leave it below {@link #scratchBytes}. */
  long scratchTop;

  /** The steps, of which the last is a wait. */
  public ScheduleStep[] steps() {
    return steps.toArray(ScheduleStep[]::new);
  }

  /** The size of {@link BufferRole#SCRATCH}. */
  public long scratchBytes() {
    return scratchBytes;
  }

  /** The size of {@link BufferRole#SLOTS}. */
  public long slots() {
    return slots;
  }

  /** A hash of everything that must be the same on all ranks. */
  public long agreed() {
    return agreed;
  }

  /** Adds a value that must be the same on all ranks. */
  public void agree(long value) {
    agreed = ContextHash.mix(agreed, value);
  }

  void add(ScheduleStep step) {
    boolean waits = step.action() == ScheduleStep.Action.WAIT;
    if (!waits || steps.isEmpty() || steps.getLast().action() != ScheduleStep.Action.WAIT) {
      steps.add(step);
    }
  }

  BufferSlice allocate(long bytes, boolean objects) {
    if (objects) {
      slots += bytes;
      return new BufferSlice(BufferRole.SLOTS, slots - bytes, bytes, TypeMap.of(Primitive.OBJECT));
    }
    BufferSlice slice =
        new BufferSlice(BufferRole.SCRATCH, scratchTop, bytes, TypeMap.of(Primitive.PACKED));
    scratchTop += bytes;
    scratchBytes = Math.max(scratchBytes, scratchTop);
    return slice;
  }
}
