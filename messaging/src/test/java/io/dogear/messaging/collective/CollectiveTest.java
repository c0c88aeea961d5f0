package io.dogear.messaging.collective;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.collective.algorithm.Tuning;
import io.dogear.messaging.collective.construct.Constructions;
import io.dogear.messaging.comm.CartesianTopology;
import io.dogear.messaging.engine.CompositeOperation;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.reduce.BuiltinOperator;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CollectiveTest {
  private static final TypeMap INT = TypeMap.of(Primitive.INT);
  private static final TypeMap DOUBLE = TypeMap.of(Primitive.DOUBLE);

  @Test
  void sumsHaveTheSameBitsOnEveryRankByEveryAlgorithmRootAndPlacement() {
    for (int size = 1; size <= 17; size += 2) {
      int count = 3 * size;
      Random random = new Random(size);
      double[][] inputs = new double[size][];
      Arrays.setAll(
          inputs,
          r -> random.doubles(count).map(x -> Math.scalb(x - 0.5, random.nextInt(40))).toArray());
      double[] expected = treeSum(inputs);
      for (Tuning tuning : Tuning.values()) {
        SimulatedJob job = new SimulatedJob(size, random.nextLong(), tuning);
        job.placeBy(() -> Placements.random(job.size, random));
        for (CollectiveKind kind :
            List.of(
                CollectiveKind.ALLREDUCE, CollectiveKind.REDUCE, CollectiveKind.REDUCE_SCATTER)) {
          int root = kind == CollectiveKind.REDUCE ? random.nextInt(size) : 0;
          boolean scatters = kind == CollectiveKind.REDUCE_SCATTER;
          double[][] results = new double[size][scatters ? 3 : count];
          job.collective(
              kind,
              rank -> root,
              BuiltinOperator.SUM,
              (rank, call) -> {
                call.send().set(inputs[rank], 0, count, DOUBLE);
                call.receive().set(results[rank], 0, results[rank].length, DOUBLE);
              });
          for (int rank = 0; rank < size; rank++) {
            assertThat(results[kind == CollectiveKind.REDUCE ? root : rank])
                .isEqualTo(
                    scatters ? Arrays.copyOfRange(expected, 3 * rank, 3 * rank + 3) : expected);
          }
        }
      }
    }
  }

  /** The documented order: pair off the lowest ranks, then add neighbours level by level. */
  private static double[] treeSum(double[][] inputs) {
    List<double[]> level = new ArrayList<>(List.of(inputs));
    while (level.size() > 1) {
      int pairs = level.size() - Integer.highestOneBit(level.size() - 1);
      for (int i = 0; i < pairs; i++) {
        double[] a = level.get(i);
        double[] b = level.remove(i + 1);
        level.set(i, IntStream.range(0, a.length).mapToDouble(k -> a[k] + b[k]).toArray());
      }
    }
    return level.getFirst();
  }

  @Test
  void noRankLeavesABarrierBeforeAllHaveEntered() {
    for (int size = 2; size <= 9; size++) {
      SimulatedJob job = new SimulatedJob(size, size, Tuning.BY_SIZE);
      for (int late = 0; late < size; late++) {
        Collective[] barriers = new Collective[size];
        for (int k = 1; k <= size; k++) {
          assertThat(barriers).noneMatch(barrier -> barrier != null && barrier.isComplete());
          int rank = (late + k) % size;
          barriers[rank] = new Collective();
          barriers[rank].start(job.engines[rank], job.comms[rank], CollectiveKind.BARRIER, 0, null);
          for (int pass = 0; pass < 50; pass++) {
            Arrays.stream(job.engines).forEach(Engine::progress);
          }
        }
        assertThat(barriers).allMatch(Collective::isComplete);
      }
    }
  }

  /** With 8 ranks, the early rounds come in several frames, and the late ones take the shortcut. */
  @ParameterizedTest
  @CsvSource({"3, 1", "3, 700", "3, 5000", "8, 4000"})
  void siblingsOfOneShapeRunAtTheSameTime(int size, int count) {
    for (int seed = 0; seed < 400; seed++) {
      runSiblings(new SimulatedJob(size, seed, Tuning.BY_SIZE, 4096), count, seed % 2 == 0);
    }
  }

  private static void runSiblings(SimulatedJob job, int count, boolean inPlace) {
    int calls = 2;
    int[][][] sums = new int[calls][job.size][count];
    List<Collective> started = new ArrayList<>();
    for (int rank = 0; rank < job.size; rank++) {
      Collective first = new Collective();
      for (int call = 0; call < calls; call++) {
        int[] values = inPlace ? sums[call][rank] : new int[count];
        Arrays.fill(values, 10 * call + rank);
        started.add(startSum(job, rank, first.sibling(), values, sums[call][rank], count));
      }
    }
    for (int pass = 0; !started.stream().allMatch(Collective::isComplete); pass++) {
      assertThat(pass).isLessThan(100_000);
      job.engines[job.random.nextInt(job.size)].progress();
    }
    int[] expected = new int[count];
    for (int call = 0; call < calls; call++) {
      Arrays.fill(expected, 10 * call * job.size + job.size * (job.size - 1) / 2);
      for (int[] sum : sums[call]) {
        assertThat(Arrays.mismatch(sum, expected)).as("the first wrong sum").isEqualTo(-1);
      }
    }
  }

  @Test
  void aSiblingRefusesAShortBufferAtItsStart() {
    SimulatedJob job = new SimulatedJob(1, 1, Tuning.BY_SIZE);
    Collective first = startSum(job, 0, new Collective(), new int[2], new int[2], 2);
    assertThatThrownBy(() -> startSum(job, 0, first.sibling(), new int[2], new int[1], 2))
        .isInstanceOf(DatatypeException.class);
  }

  private static Collective startSum(
      SimulatedJob job, int rank, Collective call, int[] values, int[] sums, int count) {
    call.send().set(values, 0, count, INT);
    call.receive().set(sums, 0, count, INT);
    call.start(
        job.engines[rank], job.comms[rank], CollectiveKind.ALLREDUCE, 0, BuiltinOperator.SUM);
    return call;
  }

  @Test
  void aRepeatedCallSeesChangedCountsAndBuffers() {
    SimulatedJob job = new SimulatedJob(3, 1, Tuning.BY_SIZE);
    int[] counts = new int[3];
    for (int round = 0; round < 60; round++) {
      int count = round / 3 % 4;
      int base = 10 * round;
      Arrays.fill(counts, count);
      int[][] all = new int[3][3 * count];
      job.collective(
          CollectiveKind.ALLGATHERV,
          rank -> 0,
          null,
          (rank, call) -> {
            call.send()
                .set(
                    IntStream.range(0, 10).map(i -> base + i).toArray(),
                    4L * rank * count,
                    count,
                    INT);
            call.receive().set(all[rank], 0, counts, null, 0, INT);
          });
      for (int[] gathered : all) {
        assertThat(gathered).isEqualTo(IntStream.range(base, base + 3 * count).toArray());
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Tuning.class)
  void oneArrayMayServeAsBothBuffers(Tuning tuning) {
    SimulatedJob job = new SimulatedJob(3, 2, tuning);
    int[][] data = {{1, 2, 3, 0}, {4, 5, 6, 0}, {7, 8, 9, 0}};
    job.collective(
        CollectiveKind.ALLTOALL,
        rank -> 0,
        null,
        (rank, call) -> {
          call.send().set(data[rank], 0, 1, INT);
          call.receive().set(data[rank], 0, 1, INT);
        });
    assertThat(data).isDeepEqualTo(new int[][] {{1, 4, 7, 0}, {2, 5, 8, 0}, {3, 6, 9, 0}});
    job.collective(
        CollectiveKind.ALLREDUCE,
        rank -> 0,
        BuiltinOperator.SUM,
        (rank, call) -> {
          call.send().set(data[rank], 0, 3, INT);
          call.receive().set(data[rank], 4, 3, INT);
        });
    assertThat(data).isDeepEqualTo(new int[][] {{1, 6, 15, 24}, {2, 6, 15, 24}, {3, 6, 15, 24}});
  }

  @ParameterizedTest
  @EnumSource(Tuning.class)
  void paddedPairsFindTheFirstRankWithTheLeastValue(Tuning tuning) {
    TypeMap pair =
        TypeMap.struct(new long[] {1, 1}, new long[] {0, 8}, new TypeMap[] {DOUBLE, INT});
    SimulatedJob job = new SimulatedJob(6, 3, tuning);
    ByteBuffer[] data = new ByteBuffer[6];
    job.collective(
        CollectiveKind.ALLREDUCE,
        rank -> 0,
        BuiltinOperator.MINLOC,
        (rank, call) -> {
          data[rank] = ByteBuffer.allocateDirect(16 * 50).order(ByteOrder.nativeOrder());
          for (int i = 0; i < 50; i++) {
            data[rank].putDouble(Math.floorMod(rank - i, 3)).putInt(rank).putInt(-1);
          }
          call.send().inPlace();
          call.receive().set(data[rank], 0, 50, pair);
        });
    for (ByteBuffer result : data) {
      for (int i = 0; i < 50; i++) {
        assertThat(result.getDouble(16 * i)).isZero();
        assertThat(result.getInt(16 * i + 8)).isEqualTo(i % 3);
        assertThat(result.getInt(16 * i + 12)).isEqualTo(-1);
      }
    }
  }

  @Test
  void aLoneObjectIsBroadcastInPlace() {
    SimulatedJob job = new SimulatedJob(5, 4, Tuning.FEWEST_BYTES);
    Box[] boxes = Stream.generate(Box::new).limit(5).toArray(Box[]::new);
    boxes[3].text = "from three";
    SimulatedJob.assertSucceeded(
        job.collective(
            CollectiveKind.BROADCAST,
            rank -> 3,
            null,
            (rank, call) -> call.receive().set(boxes[rank], 0, 1, BufferLayout.OBJECTS.type)));
    assertThat(boxes).allMatch(box -> box.text.equals("from three"));
  }

  static final class Box implements java.io.Serializable {
    String text = "";
  }

  @Test
  void dataLargerThanTheKeptScratchMemoryIsSetAside() {
    int[] data = IntStream.range(0, 5_000_000).toArray();
    SimulatedJob.assertSucceeded(
        new SimulatedJob(1, 1, Tuning.BY_SIZE)
            .collective(
                CollectiveKind.ALLTOALL,
                rank -> 0,
                null,
                (rank, call) -> {
                  call.send().set(data, 4, data.length - 1, INT);
                  call.receive().set(data, 0, data.length - 1, INT);
                }));
    assertThat(IntStream.range(0, data.length - 1).allMatch(i -> data[i] == i + 1)).isTrue();
  }

  @Test
  void aFinishedCollectiveSavesNothingAndLetsGoOfItsBuffers() {
    SimulatedJob job = new SimulatedJob(3, 5, Tuning.BY_SIZE);
    List<java.lang.ref.WeakReference<Object>> buffers = new ArrayList<>();
    CompositeOperation[] done =
        job.collective(
            CollectiveKind.ALLREDUCE,
            rank -> 0,
            BuiltinOperator.SUM,
            (rank, call) -> {
              for (BlockArguments side : List.of(call.send(), call.receive())) {
                int[] buffer = new int[10];
                buffers.add(new java.lang.ref.WeakReference<>(buffer));
                side.set(buffer, 0, 10, INT);
              }
            });
    System.gc();
    assertThat(buffers).allMatch(buffer -> buffer.get() == null);
    RecordCopier copier = new RecordCopier();
    Arrays.stream(done).forEach(task -> copier.copy(task, CompositeOperation.class));
    copier.finish();
    assertThat(copier.referenced).containsOnlyNulls();
  }

  @Test
  void gridNeighboursExchangeBlocksEvenWhenBothAreOneRank() {
    CartesianTopology grid =
        new CartesianTopology(new int[] {2, 3, 1}, new boolean[] {true, false, true});
    SimulatedJob job = new SimulatedJob(6, 6, Tuning.BY_SIZE);
    job.use(job.construct((e, c) -> Constructions.cartesian(e, c, grid)));
    for (CollectiveKind kind :
        List.of(CollectiveKind.NEIGHBOR_ALLTOALL, CollectiveKind.NEIGHBOR_ALLGATHER)) {
      int[][] got = new int[6][6];
      job.collective(
          kind,
          rank -> 0,
          null,
          (rank, call) -> {
            call.send()
                .set(IntStream.range(0, 6).map(i -> 100 + 10 * rank + i).toArray(), 0, 1, INT);
            call.receive().set(got[rank], 0, 1, INT);
          });
      assertThat(got[0])
          .isEqualTo(
              kind == CollectiveKind.NEIGHBOR_ALLTOALL
                  ? new int[] {131, 130, 0, 112, 105, 104}
                  : new int[] {130, 130, 0, 110, 100, 100});
    }
  }
}
