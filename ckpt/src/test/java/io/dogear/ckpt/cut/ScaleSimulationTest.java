package io.dogear.ckpt.cut;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.ckpt.cut.ScaleSimulation.Bug;
import io.dogear.ckpt.cut.ScaleSimulation.Cost;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScaleSimulationTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRankNeedsOnlyItsNeighboursAndAFewMoreRanks(boolean declared) {
    for (int seed = 1; seed <= 3; seed++) {
      runWholeJob(250 + 3 * seed, seed, declared);
    }
  }

  @Tag("slow")
  @Test
  void thatHoldsInTheLargestJob() {
    System.out.println("16,384 ranks: " + runWholeJob(16_384, 1, false));
    System.out.println("declared: " + new ScaleSimulation(16_384, 1, true, Bug.NONE).checkpoint());
  }

  private static String runWholeJob(int ranks, long seed, boolean declared) {
    ScaleSimulation job = new ScaleSimulation(ranks, seed, declared, Bug.NONE);
    Cost checkpoint = job.checkpoint();
    Cost decline = job.declineEverywhere();
    Cost end = job.finalizeAndClose();
    return "checkpoint %s, decline %s, Finalize %s".formatted(checkpoint, decline, end);
  }

  @Test
  void aReceiveFromAnyRankSoonLearnsThatAllOthersHaveLeft() {
    assertThat(new ScaleSimulation(300, 1, false, Bug.NONE).looksUntilAllHaveLeft())
        .isBetween(2, 10);
  }

  @ParameterizedTest
  @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
  void aPlantedBugIsCaught(Bug bug) {
    boolean declared = bug == Bug.A_SUBTREES_PROPOSAL_IS_FORGOTTEN;
    assertThatThrownBy(new ScaleSimulation(256, 1, declared, bug)::checkpoint)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining(bug.symptom);
  }
}
