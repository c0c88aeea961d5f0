package io.dogear.messaging.collective;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.collective.algorithm.Tuning;
import io.dogear.messaging.collective.construct.Construction;
import io.dogear.messaging.collective.construct.Constructions;
import io.dogear.messaging.comm.AlgorithmVersion;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.reduce.BuiltinOperator;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AlgorithmVersionTest {
  private static final TypeMap DOUBLE = TypeMap.of(Primitive.DOUBLE);
  private static final int COUNT = 40;
  private static final int[] NONE = {};

  @ParameterizedTest
  @EnumSource(AlgorithmVersion.class)
  void everyNewCommunicatorHasItsParentsVersionThroughRestarts(AlgorithmVersion version) {
    List<BiFunction<Engine, Communicator, Construction>> ways =
        List.of(
            Constructions::dup,
            (e, c) -> Constructions.split(e, c, 0, 0),
            (e, c) -> Constructions.create(e, c, c.group()),
            (e, c) -> Constructions.createGroup(e, c, c.group(), 1),
            (e, c) -> Constructions.distributedGraph(e, c, NONE, NONE, NONE, null));
    for (int seed = 0; seed < 10; seed++) {
      SimulatedJob job = new SimulatedJob(5, seed, Tuning.BY_SIZE);
      job.useVersion(version);
      ways.forEach(way -> job.use(job.construct(way)));
      job.use(ConstructionTest.intercomm(job, 2));
      job.use(job.construct((e, c) -> Constructions.merge(e, c, false)));
      job.restart();
      assertThat(job.comms).allMatch(comm -> comm.algorithms() == version);
      assertThat(job.comms[0].recordKind())
          .isEqualTo(version == AlgorithmVersion.FIRST ? "communicator/1" : "communicator/2");
    }
  }

  @ParameterizedTest
  @EnumSource(AlgorithmVersion.class)
  void aScanHasTheBitsOfItsVersionOnAnyHosts(AlgorithmVersion version) {
    for (int size : new int[] {2, 5, 8, 9, 16, 17, 35}) {
      SimulatedJob job =
          new SimulatedJob(size, size, size % 2 == 0 ? Tuning.BY_SIZE : Tuning.FEWEST_BYTES);
      job.useVersion(version);
      job.placeBy(() -> Placements.random(job.size, job.random));
      job.use(job.construct(Constructions::dup));
      double[][] inputs = new double[size][];
      Arrays.setAll(inputs, rank -> job.random.doubles(COUNT).toArray());
      double[][] inclusive = scan(job, CollectiveKind.SCAN, inputs);
      double[][] exclusive = scan(job, CollectiveKind.EXSCAN, inputs);
      for (int i = 0; i < COUNT; i++) {
        double[] operands = column(inputs, i);
        double[] expected = version == AlgorithmVersion.FIRST ? doubled(operands) : runs(operands);
        assertThat(column(inclusive, i)).isEqualTo(expected);
        assertThat(Arrays.copyOfRange(column(exclusive, i), 1, size))
            .isEqualTo(Arrays.copyOf(expected, size - 1));
      }
    }
  }

  private static double[][] scan(SimulatedJob job, CollectiveKind kind, double[][] inputs) {
    double[][] results = new double[job.size][COUNT];
    SimulatedJob.assertSucceeded(
        job.collective(
            kind,
            rank -> 0,
            BuiltinOperator.SUM,
            (rank, call) -> {
              call.send().set(inputs[rank], 0, COUNT, DOUBLE);
              call.receive().set(results[rank], 0, COUNT, DOUBLE);
            }));
    return results;
  }

  private static double[] column(double[][] rows, int index) {
    return Arrays.stream(rows).mapToDouble(row -> row[index]).toArray();
  }

  /** The first version's order: add the prefix that is 1 rank away, then 2, then 4. */
  private static double[] doubled(double[] operands) {
    double[] sums = operands.clone();
    for (int distance = 1; distance < sums.length; distance *= 2) {
      for (int rank = sums.length - 1; rank >= distance; rank--) {
        sums[rank] += sums[rank - distance];
      }
    }
    return sums;
  }

  /** The second version's order: left to right in runs of eight, whose totals are doubled. */
  private static double[] runs(double[] operands) {
    double[] sums = operands.clone();
    for (int rank = 1; rank < sums.length; rank++) {
      sums[rank] += rank % 8 == 0 ? 0 : sums[rank - 1];
    }
    double[] totals = new double[(sums.length - 1) / 8];
    Arrays.setAll(totals, run -> sums[8 * run + 7]);
    double[] through = doubled(totals);
    for (int rank = 8; rank < sums.length; rank++) {
      boolean passesOn = rank % 8 == 7 && rank + 1 < sums.length;
      sums[rank] = passesOn ? through[rank / 8] : through[rank / 8 - 1] + sums[rank];
    }
    return sums;
  }
}
