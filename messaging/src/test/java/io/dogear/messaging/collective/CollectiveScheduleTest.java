package io.dogear.messaging.collective;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.collective.algorithm.Tuning;
import io.dogear.messaging.collective.schedule.ScheduleStep;
import io.dogear.messaging.comm.AlgorithmVersion;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.comm.ContextHash;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.reduce.BuiltinOperator;
import io.dogear.messaging.reduce.ReduceOperator;
import io.dogear.messaging.transport.SeededNetwork;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CollectiveScheduleTest {
  private static CachedSchedule schedule(CollectiveKind kind, int rank, int size, int count) {
    return schedule(kind, Communicator.world(rank, size), new int[0], count);
  }

  private static CachedSchedule schedule(
      CollectiveKind kind, Communicator comm, int[] placement, int count) {
    CollectiveBuffers buffers = new CollectiveBuffers();
    buffers.send.set(null, 0, count, TypeMap.of(Primitive.DOUBLE));
    buffers.receive.set(null, 0, count, TypeMap.of(Primitive.DOUBLE));
    ReduceOperator op =
        EnumSet.range(CollectiveKind.REDUCE, CollectiveKind.EXSCAN).contains(kind)
            ? BuiltinOperator.SUM
            : null;
    int root = kind.hasRoot() ? comm.size() / 2 : 0;
    return new CachedSchedule(comm, comm.hosts(placement), kind, root, op, buffers, Tuning.BY_SIZE);
  }

  private static Stream<ScheduleStep> sends(CachedSchedule schedule) {
    return Arrays.stream(schedule.steps).filter(step -> step.action() == ScheduleStep.Action.SEND);
  }

  /**
   * A rank that was saved inside a collective finishes it with ranks that plan it after the
   * restart. Other messages than these need a new {@link AlgorithmVersion}.
   */
  @ParameterizedTest
  @CsvSource({
    "FIRST, 1, false, -4599064313189006945",
    "FIRST, 3, true, -4599064313189006945",
    "SECOND, 1, false, 3327490238959608559",
    "SECOND, 2, false, -7950057291958454206",
    "SECOND, 3, true, -2076955369714674849"
  })
  void theMessagesOfEachCollectiveAreAStoredFormat(
      AlgorithmVersion version, int hosts, boolean roundRobin, long expected) {
    long digest = 0;
    for (CollectiveKind kind : EnumSet.range(CollectiveKind.BARRIER, CollectiveKind.EXSCAN)) {
      for (int size : new int[] {2, 3, 4, 6, 8, 16, 17, 21}) {
        int[] placement =
            roundRobin ? Placements.roundRobin(size, hosts) : Placements.blocks(size, hosts);
        for (int count : new int[] {1, 32, 33, 512, 513, 1023, 1024, 8192, 65_536, 300_000}) {
          for (int rank = 0; rank < size; rank++) {
            CachedSchedule schedule =
                schedule(kind, Communicator.world(version, rank, size), placement, count);
            digest = mix(digest, schedule);
          }
        }
      }
    }
    assertThat(digest).isEqualTo(expected);
  }

  /** The digest is the one that the release of format 1 gives. */
  @Test
  void theFirstVersionSendsWhatFormatOneSent() {
    long digest = 0;
    for (CollectiveKind kind : EnumSet.range(CollectiveKind.BARRIER, CollectiveKind.EXSCAN)) {
      for (int size : new int[] {2, 3, 4, 8, 16, 17}) {
        for (int count : new int[] {1, 32, 33, 512, 513, 1023, 1024, 8192, 65_536, 300_000}) {
          Communicator world = Communicator.world(AlgorithmVersion.FIRST, 1, size);
          digest = mix(digest, schedule(kind, world, new int[0], count));
        }
      }
    }
    assertThat(digest).isEqualTo(-4652673115828079761L);
  }

  private static long mix(long digest, CachedSchedule schedule) {
    long mixed = ContextHash.mix(digest, schedule.signature);
    for (ScheduleStep send : sends(schedule).toList()) {
      mixed = ContextHash.mix(ContextHash.mix(mixed, send.peer()), send.left().bytes());
    }
    return mixed;
  }

  /** Two ranks that both began with a receive would each wait until their patience ran out. */
  @Test
  void noSendFollowsAReceiveInItsRound() {
    for (CollectiveKind kind : EnumSet.range(CollectiveKind.BARRIER, CollectiveKind.EXSCAN)) {
      for (int size : new int[] {2, 4, 7, 8, 19}) {
        for (int rank = 0; rank < size; rank++) {
          for (int hosts : new int[] {1, 3}) {
            for (int count : new int[] {1, 1024, 100_000}) {
              Communicator world = Communicator.world(rank, size);
              CachedSchedule plan = schedule(kind, world, Placements.blocks(size, hosts), count);
              String actions =
                  Arrays.stream(plan.steps).map(step -> step.action().name()).collect(joining(" "));
              assertThat(actions.split("WAIT", -1))
                  .as("%s on rank %d of %d", kind, rank, size)
                  .noneMatch(round -> round.matches(".*RECEIVE.*SEND.*"));
            }
          }
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(
      names = {
        "BARRIER",
        "BROADCAST",
        "GATHER",
        "SCATTER",
        "ALLGATHER",
        "ALLTOALL",
        "REDUCE",
        "ALLREDUCE",
        "REDUCE_SCATTER",
        "SCAN",
        "EXSCAN"
      })
  void smallDataTakesLogarithmicallyManyMessages(CollectiveKind kind) {
    for (int rank : new int[] {0, 1, 500, 999}) {
      assertThat(sends(schedule(kind, rank, 1000, 1))).hasSizeLessThanOrEqualTo(12);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BROADCAST", "REDUCE", "ALLREDUCE"})
  void noRankSendsALargeVectorMoreThanTwice(CollectiveKind kind) {
    int count = 1 << 24;
    for (int rank : new int[] {0, 1, 512, 1023}) {
      CachedSchedule schedule = schedule(kind, rank, 1024, count);
      assertThat(sends(schedule).mapToLong(step -> step.left().bytes()).sum())
          .isLessThan(16L * count);
      assertThat(schedule.scratchBytes).isLessThanOrEqualTo(2 << 20);
    }
  }

  @Test
  void aRepeatedCollectiveAllocatesNothing() {
    Communicator self = Communicator.self(0);
    Engine engine = new Engine(new SeededNetwork(1, 1).transport(0));
    Collective call = new Collective();
    double[] in = {1, 2};
    double[] out = new double[2];
    var threads =
        (com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean();
    long before = 0;
    for (int i = -10; i < 10_000; i++) {
      before = i == 0 ? threads.getCurrentThreadAllocatedBytes() : before;
      call.send().set(in, 0, 1 + (i & 1), TypeMap.of(Primitive.DOUBLE));
      call.receive().set(out, 0, 1 + (i & 1), TypeMap.of(Primitive.DOUBLE));
      call.start(engine, self, CollectiveKind.ALLREDUCE, 0, BuiltinOperator.SUM);
    }
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(10_000);
    assertThat(out).isEqualTo(in);
  }
}
