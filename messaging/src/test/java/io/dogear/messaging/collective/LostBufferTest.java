package io.dogear.messaging.collective;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.record.Stateful;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.ReservedContext;
import io.dogear.messaging.collective.algorithm.Tuning;
import io.dogear.messaging.engine.CompositeOperation;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import io.dogear.messaging.engine.SendMode;
import java.lang.foreign.Arena;
import org.junit.jupiter.api.Test;

/** Buffers whose arena the program closes while an operation still refers to them. */
class LostBufferTest {
  private static final TypeMap INT = TypeMap.of(Primitive.INT);
  private static final int LARGE = 100_000;

  private final SimulatedJob job = new SimulatedJob(2, 1, Tuning.BY_SIZE, 4096);

  @Test
  void aBufferedSendIsRestoredWithoutItsBuffer() {
    Send send = new Send();
    try (Arena arena = Arena.ofConfined()) {
      send.region().bindSource(arena.allocate(4L * LARGE), 0, LARGE, INT);
      send.to(ReservedContext.WORLD.context(), 1, 0, 5, SendMode.BUFFERED);
      job.engines[0].start(send);
    }
    assertThat(restore(send)).doesNotContain(send.region().buffer());
  }

  @Test
  void aReceiveThatCouldNotBeRestoredIsNotSaved() {
    Receive receive = new Receive();
    try (Arena arena = Arena.ofConfined()) {
      receive.region().bindTarget(arena.allocate(4), 0, 1, INT);
    }
    assertThatThrownBy(() -> restore(receive))
        .isInstanceOf(MpiErrorException.class)
        .hasMessageContainingAll("receive buffer", "closed", "wait for the request");
  }

  @Test
  void aBroadcastFailsOnBothRanks() {
    Collective[] calls = {new Collective(), new Collective()};
    try (Arena arena = Arena.ofConfined()) {
      calls[0].receive().set(arena.allocate(4L * LARGE), 0, LARGE, INT);
      calls[0].start(job.engines[0], job.comms[0], CollectiveKind.BROADCAST, 0, null);
    }
    calls[1].receive().set(new int[LARGE], 0, LARGE, INT);
    calls[1].start(job.engines[1], job.comms[1], CollectiveKind.BROADCAST, 0, null);
    for (int i = 0; i < 1000; i++) {
      job.engines[i % 2].progress();
    }
    assertThat(calls).allMatch(CompositeOperation::isComplete);
    assertThat(calls[0].failure()).hasMessageContaining("closed");
    assertThat(calls[1].failure()).isNotNull();
  }

  private static Iterable<Object> restore(Stateful operation) {
    RecordCopier copier = new RecordCopier();
    copier.copy(operation, Stateful.class);
    copier.finish();
    return copier.referenced;
  }
}
