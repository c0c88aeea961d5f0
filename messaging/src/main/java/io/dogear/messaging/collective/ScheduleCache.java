package io.dogear.messaging.collective;

import io.dogear.messaging.collective.algorithm.Tuning;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.reduce.ReduceOperator;
import org.jspecify.annotations.Nullable;

/** The recipes that were used last, most recent first. */
final class ScheduleCache {
  private static final int CAPACITY = 16;

  private final @Nullable CachedSchedule[] recent = new CachedSchedule[CAPACITY];
  private final Tuning tuning;

  ScheduleCache(Tuning tuning) {
    this.tuning = tuning;
  }

  /** Finds or makes the recipe for a call. */
  CachedSchedule get(
      Communicator comm,
      CollectiveKind kind,
      int root,
      @Nullable ReduceOperator op,
      CollectiveBuffers buffers) {
    for (int i = 0; i < CAPACITY; i++) {
      CachedSchedule recipe = recent[i];
      if (recipe != null && recipe.serves(comm, kind, root, op, buffers)) {
        return i == 0 ? recipe : promote(recipe, i);
      }
    }
    CachedSchedule made = new CachedSchedule(comm, kind, root, op, buffers, tuning);
    // Each step checks its own bounds. Doing so ahead as well is for an early error, and costs
    // time.
    buffers.check(made);
    return promote(made, CAPACITY - 1);
  }

  private CachedSchedule promote(CachedSchedule recipe, int from) {
    System.arraycopy(recent, 0, recent, 1, from);
    recent[0] = recipe;
    return recipe;
  }
}
