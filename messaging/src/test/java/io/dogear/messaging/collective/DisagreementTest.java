package io.dogear.messaging.collective;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.collective.algorithm.Tuning;
import io.dogear.messaging.collective.construct.Constructions;
import io.dogear.messaging.comm.CartesianTopology;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.CompositeOperation;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.reduce.BuiltinOperator;
import io.dogear.messaging.reduce.ReduceOperator;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class DisagreementTest {
  private static final TypeMap INT = TypeMap.of(Primitive.INT);

  private record Call(CollectiveKind kind, int root, int count, ReduceOperator op) {}

  /** Runs what rank 1 calls against what the others do, and then checks that the job lives on. */
  private static List<MpiErrorException> failures(int size, long seed, Call others, Call odd) {
    SimulatedJob job = new SimulatedJob(size, seed, Tuning.BY_SIZE, 4096);
    CompositeOperation[] done =
        job.run(
            rank -> {
              Call call = rank == 1 ? odd : others;
              Collective collective = new Collective();
              collective.send().set(new int[call.count * size], 0, call.count, INT);
              collective.receive().set(new int[call.count * size], 0, call.count, INT);
              collective.start(job.engines[rank], job.comms[rank], call.kind, call.root, call.op);
              return collective;
            });
    new CollectiveTrial(job, CollectiveKind.ALLREDUCE, 10).run();
    return Arrays.stream(done).map(CompositeOperation::failure).toList();
  }

  @Test
  void anotherKindFailsEverywhereAndIsNamed() {
    for (int size = 2; size <= 7; size++) {
      List<MpiErrorException> failures =
          failures(
              size,
              size,
              new Call(CollectiveKind.ALLREDUCE, 0, 1, BuiltinOperator.SUM),
              new Call(CollectiveKind.ALLGATHER, 0, 1, null));
      assertThat(failures).allMatch(failure -> failure.errorClass() == ErrorClass.NOT_SAME);
      assertThat(failures)
          .anySatisfy(f -> assertThat(f).hasMessageContainingAll("allreduce", "allgather"));
    }
  }

  @Test
  void anotherSizeOrOperatorFailsEverywhereEvenAcrossAlgorithms() {
    Call usual = new Call(CollectiveKind.ALLREDUCE, 0, 4, BuiltinOperator.SUM);
    for (int size = 2; size <= 7; size++) {
      for (Call odd :
          List.of(
              new Call(CollectiveKind.ALLREDUCE, 0, 0, BuiltinOperator.SUM),
              new Call(CollectiveKind.ALLREDUCE, 0, 100_000, BuiltinOperator.SUM),
              new Call(CollectiveKind.ALLREDUCE, 0, 4, BuiltinOperator.MAX))) {
        assertThat(failures(size, size, usual, odd)).doesNotContainNull();
      }
    }
  }

  @Test
  void aRankThatNamesAnotherRootTakesNoData() {
    for (int root : new int[] {2, 3}) {
      List<MpiErrorException> failures =
          failures(
              4,
              root,
              new Call(CollectiveKind.BROADCAST, 0, 1, null),
              new Call(CollectiveKind.BROADCAST, root, 1, null));
      assertThat(failures.get(1)).hasMessageContaining("another root");
    }
  }

  @Test
  void aBlockOfAnotherSizeFailsAtTheRoot() {
    SimulatedJob job = new SimulatedJob(2, 1, Tuning.BY_SIZE);
    for (int sent : new int[] {1, 3}) {
      CompositeOperation[] done =
          job.collective(
              CollectiveKind.GATHERV,
              rank -> 0,
              null,
              (rank, call) -> {
                call.send().set(new int[3], 0, rank == 0 ? 2 : sent, INT);
                call.receive().set(new int[4], 0, new int[] {2, 2}, null, 0, INT);
              });
      assertThat(done[0].failure()).hasMessageContaining("sent " + 4 * sent + " bytes");
      assertThat(done[0].failure().errorClass())
          .isEqualTo(sent > 2 ? ErrorClass.TRUNCATE : ErrorClass.NOT_SAME);
    }
  }

  @Test
  void aBadArgumentIsThrownAtOnceAndReleasesTheOthers() {
    SimulatedJob job = new SimulatedJob(2, 1, Tuning.BY_SIZE);
    Collective call = new Collective();
    call.receive().set(new int[1], 0, 2, INT);
    assertThatThrownBy(
            () -> call.start(job.engines[0], job.comms[0], CollectiveKind.BROADCAST, 0, null))
        .isInstanceOf(DatatypeException.class);
    assertThatThrownBy(
            () -> call.start(job.engines[0], job.comms[0], CollectiveKind.BROADCAST, 2, null))
        .hasMessage("the root is 2, but there are 2 ranks");
    job.comms[0] = null;
    CompositeOperation[] done =
        job.collective(
            CollectiveKind.BROADCAST,
            r -> 0,
            null,
            (r, c) -> c.receive().set(new int[2], 0, 2, INT));
    assertThat(done[1].failure()).hasMessageContaining("world rank 0 with MPI_ERR_BUFFER");
  }

  @Test
  void aBufferThatShrinksBetweenCallsIsStillRefused() {
    Communicator self = Communicator.self(0);
    Engine engine = new SimulatedJob(1, 1, Tuning.BY_SIZE).engines[0];
    Collective call = new Collective();
    for (int length : new int[] {4, 3, 4}) {
      call.send().set(new int[4], 0, 4, INT);
      call.receive().set(new int[length], 0, 4, INT);
      call.start(engine, self, CollectiveKind.ALLREDUCE, 0, BuiltinOperator.SUM);
      assertThat(call.isComplete()).isTrue();
      assertThat(call.failure() == null ? null : call.failure().errorClass())
          .isEqualTo(length < 4 ? ErrorClass.BUFFER : null);
    }
  }

  @Test
  void anOperatorThatThrowsFailsEveryRank() {
    CompositeOperation[] done =
        new SimulatedJob(5, 1, Tuning.BY_SIZE)
            .collective(
                CollectiveKind.ALLREDUCE,
                rank -> 0,
                new Composition(BufferLayout.OBJECTS),
                (rank, call) -> {
                  call.send().inPlace();
                  call.receive()
                      .set(new Integer[] {rank == 0 ? null : 1}, 0, 1, BufferLayout.OBJECTS.type);
                });
    assertThat(done).allMatch(task -> task.failure() != null);
    assertThat(done[0].failure()).hasMessageContaining("NullPointerException");
  }

  @Test
  void gridsOfDifferentShapesAreRefused() {
    SimulatedJob job = new SimulatedJob(4, 1, Tuning.BY_SIZE);
    assertThatThrownBy(
            () ->
                job.construct(
                    (e, c) -> {
                      int[] dims = e.rank() == 2 ? new int[] {1, 4} : new int[] {2, 2};
                      return Constructions.cartesian(
                          e, c, new CartesianTopology(dims, new boolean[2]));
                    }))
        .hasMessageContaining("communicator construction");
  }
}
