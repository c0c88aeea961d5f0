package io.dogear.messaging.collective;

import static io.dogear.messaging.collective.CollectiveKind.ALLGATHER;
import static io.dogear.messaging.collective.CollectiveKind.ALLREDUCE;
import static io.dogear.messaging.collective.CollectiveKind.ALLTOALL;
import static io.dogear.messaging.collective.CollectiveKind.BARRIER;
import static io.dogear.messaging.collective.CollectiveKind.BROADCAST;
import static io.dogear.messaging.collective.CollectiveKind.EXSCAN;
import static io.dogear.messaging.collective.CollectiveKind.GATHER;
import static io.dogear.messaging.collective.CollectiveKind.REDUCE;
import static io.dogear.messaging.collective.CollectiveKind.REDUCE_SCATTER;
import static io.dogear.messaging.collective.CollectiveKind.SCAN;
import static io.dogear.messaging.collective.CollectiveKind.SCATTER;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.collective.algorithm.Tuning;
import io.dogear.messaging.comm.AlgorithmVersion;
import io.dogear.messaging.engine.Traffic;
import io.dogear.messaging.reduce.BuiltinOperator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Counts the messages, and their bytes, that arrive from other simulated hosts. */
class HostCrossingTest {
  private static final TypeMap LONG = TypeMap.of(Primitive.LONG);

  /** The job's placement, which its next restart takes up. */
  private int[] hostOf;

  private SimulatedJob job;

  private void start(int[] placement) {
    hostOf = placement;
    job = new SimulatedJob(placement.length, placement.length, Tuning.BY_SIZE, 1 << 15);
    job.restartsPerTask = 0;
    job.placeBy(() -> hostOf);
  }

  private void start(int ranks, int hosts, boolean roundRobin) {
    start(roundRobin ? Placements.roundRobin(ranks, hosts) : Placements.blocks(ranks, hosts));
  }

  /** Runs a collective with blocks of this many longs, and gives the sizes of what crossed. */
  private LongSummaryStatistics crossings(CollectiveKind kind, int count, int root) {
    LongSummaryStatistics sizes = new LongSummaryStatistics();
    for (int rank = 0; rank < job.size; rank++) {
      for (int peer = 0; peer < job.size; peer++) {
        job.engines[rank].tap(
            peer,
            hostOf[peer] == hostOf[rank]
                ? null
                : traffic -> {
                  if (traffic instanceof Traffic.Head head) {
                    sizes.accept(head.envelope().totalBytes());
                  }
                });
      }
    }
    int room = List.of(BROADCAST, REDUCE, ALLREDUCE, SCAN, EXSCAN).contains(kind) ? 1 : job.size;
    SimulatedJob.assertSucceeded(
        job.collective(
            kind,
            rank -> root,
            kind.reduces() ? BuiltinOperator.SUM : null,
            (rank, call) -> {
              call.send().set(new long[count * room], 0, count, LONG);
              call.receive().set(new long[count * room], 0, count, LONG);
            }));
    return sizes;
  }

  private long messages(CollectiveKind kind) {
    return crossings(kind, 1, kind.hasRoot() ? job.size - 2 : 0).getCount();
  }

  /** How many blocks or vectors of this many longs cross. */
  private double blocks(CollectiveKind kind, int count) {
    return crossings(kind, count, kind.hasRoot() ? job.size - 2 : 0).getSum() / (8.0 * count);
  }

  @ParameterizedTest
  @CsvSource({
    "16, 2, false",
    "16, 4, false",
    "16, 4, true",
    "15, 3, false",
    "14, 3, true",
    "24, 11, true"
  })
  void smallDataEntersOrLeavesEachHostOnce(int ranks, int hosts, boolean roundRobin) {
    start(ranks, hosts, roundRobin);
    for (CollectiveKind kind : List.of(BROADCAST, GATHER, SCATTER, REDUCE)) {
      assertThat(messages(kind)).as("%s", kind).isEqualTo(hosts - 1);
    }
    for (CollectiveKind kind : List.of(BARRIER, ALLGATHER, ALLREDUCE, REDUCE_SCATTER)) {
      assertThat(messages(kind)).as("%s", kind).isEqualTo(2L * (hosts - 1));
    }
    assertThat(messages(ALLTOALL)).isEqualTo(hosts * (hosts - 1L));
  }

  @ParameterizedTest
  @CsvSource({"16, 4, false", "16, 4, true", "10, 3, false", "10, 3, true"})
  void largeDataReachesEachHostOnce(int ranks, int hosts, boolean roundRobin) {
    start(ranks, hosts, roundRobin);
    assertThat(blocks(BROADCAST, 70_000)).isEqualTo(hosts - 1);
    assertThat(blocks(ALLGATHER, 600)).isEqualTo(ranks * (hosts - 1));
    double away = (double) Arrays.stream(hostOf).filter(host -> host != hostOf[ranks - 2]).count();
    assertThat(blocks(GATHER, 600)).isEqualTo(away);
    assertThat(blocks(SCATTER, 600)).isEqualTo(away);
    // Recursive halving shares the work out evenly, which off a power of two costs a little more.
    assertThat(blocks(ALLREDUCE, 16_384))
        .isLessThanOrEqualTo((fewestVectors(-1) + hosts - 1) * (ranks == 16 ? 1 : 1.3));
  }

  @Test
  void aReduceSendsNoMoreVectorsThanItsExpressionNeeds() {
    Random random = new Random(1);
    for (int ranks = 3; ranks <= 20; ranks++) {
      start(Placements.random(ranks, random));
      assertThat(blocks(REDUCE, 2000))
          .as(Arrays.toString(hostOf))
          .isEqualTo(fewestVectors(hostOf[ranks - 2]));
    }
  }

  /** Tries every host for every operation of the documented expression. -1 stands for any host. */
  private int fewestVectors(int resultHost) {
    int hosts = Arrays.stream(hostOf).max().orElseThrow() + 1;
    List<int[]> level = new ArrayList<>();
    for (int home : hostOf) {
      level.add(IntStream.range(0, hosts).map(host -> host == home ? 0 : 1).toArray());
    }
    while (level.size() > 1) {
      int pairs = level.size() - Integer.highestOneBit(level.size() - 1);
      for (int i = 0; i < pairs; i++) {
        int[] a = level.get(i);
        int[] b = level.remove(i + 1);
        int best = IntStream.range(0, hosts).map(host -> a[host] + b[host]).min().orElseThrow();
        Arrays.setAll(a, host -> Math.min(a[host] + b[host], best + 1));
      }
    }
    int[] costs = level.getFirst();
    return resultHost < 0 ? Arrays.stream(costs).min().orElseThrow() : costs[resultHost];
  }

  @Test
  void aScanAlongBlocksCrossesEachBoundaryOnce() {
    for (int[] placement : List.of(Placements.blocks(8, 4), Placements.blocks(16, 2))) {
      start(placement);
      assertThat(messages(SCAN)).isEqualTo(placement[job.size - 1]);
      assertThat(messages(EXSCAN)).isEqualTo(placement[job.size - 1]);
    }
  }

  @Test
  void theFirstVersionIgnoresTheHosts() {
    start(16, 4, false);
    job.useVersion(AlgorithmVersion.FIRST);
    assertThat(messages(ALLREDUCE)).isEqualTo(32);
  }

  @Test
  void aRestartOnAnotherPlacementPlansForThatOne() {
    start(16, 4, false);
    assertThat(messages(ALLREDUCE)).isEqualTo(6);
    hostOf = Placements.roundRobin(16, 3);
    job.restart();
    assertThat(messages(ALLREDUCE)).isEqualTo(4);
    job.restart();
    assertThat(messages(BROADCAST)).isEqualTo(2);
    assertThat(job.moves).isEqualTo(1);
  }

  @Test
  void broadcastsThatOnlyTheRootBeganBeforeAMoveKeepTheirPlans() {
    start(12, 3, false);
    long[][] values = new long[3][1];
    for (int i = 0; i < values.length; i++) {
      values[i][0] = i + 1L;
      Collective early = new Collective();
      early.receive().set(values[i], 0, 1, LONG);
      early.start(job.engines[0], job.comms[0], BROADCAST, 0, null);
      hostOf = Placements.roundRobin(12, 2 + i);
      job.restart();
    }
    job.comms[0] = null;
    for (long[] value : values) {
      long[][] got = new long[job.size][1];
      SimulatedJob.assertSucceeded(
          job.collective(
              BROADCAST, rank -> 0, null, (r, call) -> call.receive().set(got[r], 0, 1, LONG)));
      assertThat(Arrays.stream(got).skip(1)).allMatch(each -> each[0] == value[0]);
    }
  }
}
