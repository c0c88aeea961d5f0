package io.dogear.messaging.collective;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.messaging.collective.algorithm.Tuning;
import io.dogear.messaging.collective.construct.Constructions;
import io.dogear.messaging.comm.AlgorithmVersion;
import io.dogear.messaging.comm.RankGroup;
import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CollectiveModelTest {
  private static final int REPEATS = Boolean.getBoolean("dogear.full") ? 40 : 2;
  private static final Set<CollectiveKind> ON_GROUPS =
      EnumSet.range(CollectiveKind.BARRIER, CollectiveKind.EXSCAN);

  @ParameterizedTest
  @EnumSource(Tuning.class)
  void everyCollectiveMatchesTheModelOnOneToSeventeenRanks(Tuning tuning) {
    int rebuilt = 0;
    for (int size = 1; size <= 17; size++) {
      for (int repeat = 0; repeat < REPEATS; repeat++) {
        long seed = 1000L * repeat + 10L * size + tuning.name().length();
        SimulatedJob job = new SimulatedJob(size, seed, tuning);
        job.use(job.construct((e, c) -> Constructions.split(e, c, 0, job.random.nextInt(9))));
        tryAll(job, ON_GROUPS, seed, 120 / size);
        rebuilt += job.rebuiltInTheMiddle;
      }
    }
    assertThat(rebuilt).isGreaterThan(100);
  }

  @ParameterizedTest
  @EnumSource(Tuning.class)
  void everyCollectiveMatchesTheModelBetweenTwoGroups(Tuning tuning) {
    for (int size = 2; size <= 9; size++) {
      for (int repeat = 0; repeat < REPEATS; repeat++) {
        long seed = 1000L * repeat + size;
        SimulatedJob job = new SimulatedJob(size, seed, tuning);
        job.placeBy(() -> Placements.random(job.size, job.random));
        job.use(ConstructionTest.intercomm(job, 1 + job.random.nextInt(size - 1)));
        tryAll(job, EnumSet.range(CollectiveKind.BARRIER, CollectiveKind.REDUCE_SCATTER), seed, 30);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Tuning.class)
  void everyCollectiveMatchesTheModelWhileRestartsMoveTheRanks(Tuning tuning) {
    int moves = 0;
    for (int size = 2; size <= 21; size++) {
      for (int repeat = 0; repeat < REPEATS / 2; repeat++) {
        long seed = 1000L * repeat + 10L * size + tuning.name().length();
        SimulatedJob job = new SimulatedJob(size, seed, tuning);
        job.placeBy(() -> Placements.random(job.size, job.random));
        job.use(job.construct((e, c) -> Constructions.split(e, c, 0, job.random.nextInt(2))));
        tryAll(job, ON_GROUPS, seed, 1 + 60 / size);
        moves += job.moves;
      }
    }
    assertThat(moves).isGreaterThan(100);
  }

  @ParameterizedTest
  @EnumSource(Tuning.class)
  void theFirstVersionMatchesTheModelOnAnyHosts(Tuning tuning) {
    for (int size : new int[] {1, 2, 3, 6, 8, 17}) {
      SimulatedJob job = new SimulatedJob(size, size, tuning);
      job.useVersion(AlgorithmVersion.FIRST);
      job.placeBy(() -> Placements.random(job.size, job.random));
      tryAll(job, ON_GROUPS, size, 120 / size);
    }
  }

  @Test
  void messagesThatWaitForTheirReceivesMatchTheModel() {
    for (int size : new int[] {2, 5}) {
      SimulatedJob job = new SimulatedJob(size, size, Tuning.BY_SIZE, 8192);
      tryAll(job, ON_GROUPS, size, 60_000 / size / size);
    }
  }

  private static void tryAll(SimulatedJob job, Set<CollectiveKind> kinds, long seed, int maxItems) {
    for (CollectiveKind kind : kinds) {
      try {
        new CollectiveTrial(job, kind, maxItems).run();
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError(kind + " on " + job.size + " ranks, seed " + seed, e);
      }
    }
  }

  @Test
  void theModelCatchesAMessageThatLandsInTheWrongBlock() {
    SimulatedJob job = new SimulatedJob(3, 1, Tuning.BY_SIZE);
    // The planted bug: rank 0 has its peers the wrong way round.
    job.disguise =
        rank ->
            rank == 0
                ? job.comms[0].derive(0, RankGroup.of(0, 2, 1), 0, null, null)
                : job.comms[rank];
    assertThatThrownBy(() -> new CollectiveTrial(job, CollectiveKind.ALLTOALL, 100).run())
        .hasMessageContaining("[rank 0]");
  }
}
