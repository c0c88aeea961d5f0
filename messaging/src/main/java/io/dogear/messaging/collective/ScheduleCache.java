package io.dogear.messaging.collective;

import io.dogear.messaging.collective.algorithm.Tuning;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.comm.RanksByHost;
import io.dogear.messaging.reduce.ReduceOperator;
import org.jspecify.annotations.Nullable;

/** The schedules that were used last, most recent first. */
final class ScheduleCache {
  private static final int CAPACITY = 16;

  private final @Nullable CachedSchedule[] recent = new CachedSchedule[CAPACITY];
  private final Tuning tuning;

  ScheduleCache(Tuning tuning) {
    this.tuning = tuning;
  }

  /** Finds or makes the schedule for a call. */
  CachedSchedule get(
      Communicator comm,
      RanksByHost hosts,
      CollectiveKind kind,
      int root,
      @Nullable ReduceOperator op,
      CollectiveBuffers buffers) {
    for (int i = 0; i < CAPACITY; i++) {
      CachedSchedule schedule = recent[i];
      if (schedule != null && schedule.serves(comm, hosts, kind, root, op, buffers)) {
        return i == 0 ? schedule : promote(schedule, i);
      }
    }
    CachedSchedule made = new CachedSchedule(comm, hosts, kind, root, op, buffers, tuning);
    // Each step checks its own bounds. This check gives an early error, but is too slow to repeat.
    buffers.check(made);
    return promote(made, CAPACITY - 1);
  }

  private CachedSchedule promote(CachedSchedule schedule, int from) {
    System.arraycopy(recent, 0, recent, 1, from);
    recent[0] = schedule;
    return schedule;
  }
}
