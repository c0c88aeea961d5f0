package io.dogear.recovery.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.control.TraceEvent;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class KillPlanTest {
  /** One call in set-up, 98 in a loop, and one with a message in flight. */
  private static final List<TraceEvent> CALLS =
      LongStream.rangeClosed(1, 100)
          .mapToObj(
              call ->
                  new TraceEvent(
                      TraceEvent.Kind.CALL,
                      0,
                      call,
                      call,
                      0,
                      call == 1 ? "set-up" : call == 100 ? "gather" : "loop",
                      call == 100 ? "in flight" : ""))
          .toList();

  @Test
  void everySiteIsTriedBeforeAnyIsTriedTwice() {
    for (long seed = 0; seed < 50; seed++) {
      assertThat(KillPlan.draw(CALLS, 2, 3, seed))
          .extracting(ScriptedCheckpoint::first)
          .hasSize(3)
          .contains(1L, 100L);
    }
  }

  @Test
  void aSiteWithMessagesInFlightUsuallyComesFirst() {
    long first =
        LongStream.range(0, 200)
            .filter(seed -> KillPlan.draw(CALLS, 2, 1, seed).getFirst().first() == 100)
            .count();

    assertThat(first).isBetween(140L, 190L);
  }

  @Test
  void aSeedRepeatsItsPlan() {
    assertThat(KillPlan.draw(CALLS, 4, 9, 5))
        .isEqualTo(KillPlan.draw(CALLS, 4, 9, 5))
        .isNotEqualTo(KillPlan.draw(CALLS, 4, 9, 6));
  }

  @Test
  void moreKillsThanCallsTryEachOnce() {
    assertThat(KillPlan.draw(CALLS, 2, 500, 0))
        .extracting(ScriptedCheckpoint::first)
        .hasSize(100)
        .doesNotHaveDuplicates();
  }
}
