package io.dogear.ckpt.activity;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one rank is doing, for reports and for the {@link DeadlockDetector}.
 *
 * @param threads the main thread and the threads that wait in MPI calls. At a standstill, the other
 *     waiting threads follow. The list is cut short if there are many.
 * @param remarks whole sentences that may explain why the rank waits
 * @param standstill null unless every thread waits with no time-out
 */
public record RankActivity(
    List<ThreadActivity> threads, List<String> remarks, @Nullable Standstill standstill) {
  /** The activity of a rank that has not been looked at. */
  public static final RankActivity UNKNOWN = new RankActivity(List.of(), List.of(), null);
}
