package io.dogear.ckpt.cut;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.ckpt.cut.Simulation.Bug;
import io.dogear.ckpt.cut.Simulation.Seen;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SimulationTest {
  private static final boolean FULL = Boolean.getBoolean("dogear.full");
  private static final long FIRST_SEED = Long.getLong("dogear.seed", 1);
  private static final long SEEDS = Long.getLong("dogear.seeds", FULL ? 1_000_000 : 3_000);

  @Test
  void noMessageIsLostDoubledOrReorderedWhateverHappens() {
    Set<Seen> seen = EnumSet.noneOf(Seen.class);
    for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      Simulation simulation = new Simulation(seed, Bug.NONE);
      try {
        simulation.run();
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(
            "Seed %d failed. Replay it with: mvn test -pl ckpt -am -Dtest=SimulationTest#noMessage* -Dsurefire.failIfNoSpecifiedTests=false -Ddogear.seeds=1 -Ddogear.seed=%d"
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
    assertThat(LongStream.rangeClosed(1, 2000).anyMatch(seed -> fails(seed, bug))).isTrue();
  }

  @Test
  void aLargeJobIsCheckpointedAndRestored() {
    Simulation simulation = new Simulation(7, Bug.NONE, 1024);
    simulation.runThroughOneRestart();
    assertThat(simulation.seen).contains(Seen.STOOD_STILL, Seen.REPLAYED_WHOLE_MESSAGE);
  }

  private static boolean fails(long seed, Bug bug) {
    new Simulation(seed, Bug.NONE).run();
    try {
      new Simulation(seed, bug).run();
      return false;
    } catch (AssertionError caught) {
      return true;
    } catch (RuntimeException crash) {
      // A crash does not show that the checks work.
      return false;
    }
  }
}
