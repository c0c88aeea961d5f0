package io.dogear.ckpt.cut;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dogear.ckpt.cut.DeadlockSimulation.Bug;
import io.dogear.ckpt.cut.DeadlockSimulation.Seen;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DeadlockSimulationTest {
  private static final long FIRST_SEED = Long.getLong("dogear.seed", 1);
  private static final long SEEDS =
      Long.getLong("dogear.seeds", Boolean.getBoolean("dogear.full") ? 200_000 : 1_000);

  @Test
  void everyDeadlockIsFoundAndNoSlowJobIsTakenForOne() {
    Set<Seen> seen = EnumSet.noneOf(Seen.class);
    for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      DeadlockSimulation simulation = new DeadlockSimulation(seed, Bug.NONE);
      try {
        simulation.run();
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(
            "Seed %d failed. Replay it with -Ddogear.seeds=1 -Ddogear.seed=%d"
                .formatted(seed, seed),
            e);
      }
      seen.addAll(simulation.seen);
    }
    if (SEEDS >= 1000) {
      assertThat(seen).as("the rare paths that ran").containsExactly(Seen.values());
    }
  }

  @ParameterizedTest
  @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
  void aPlantedBugIsCaught(Bug bug) {
    Throwable caught =
        LongStream.rangeClosed(1, 5000)
            .mapToObj(seed -> catchThrowable(new DeadlockSimulation(seed, bug)::run))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    assertThat(caught)
        .hasMessage(
            bug == Bug.MISCOUNT_A_FRAME
                ? DeadlockSimulation.MISSED
                : DeadlockSimulation.FALSE_ALARM);
  }
}
