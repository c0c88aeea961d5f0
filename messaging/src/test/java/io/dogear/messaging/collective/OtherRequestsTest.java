package io.dogear.messaging.collective;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import io.dogear.messaging.engine.SendMode;
import io.dogear.messaging.transport.shm.SharedMemory;
import io.dogear.messaging.transport.shm.ShmTransport;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OtherRequestsTest {
  private static final TypeMap BYTE = TypeMap.of(Primitive.BYTE);
  private static final int RANKS = 3;
  private static final int BYTES = 8 << 20;

  /** Rank 0 never has to wait, since the root's message is always there before its call. */
  @ParameterizedTest
  @CsvSource({"0, 2", "2, 0"})
  void aRunOfCollectivesThatNeverWaitStillMovesALargeMessage(int from, int to) {
    try (SharedMemory memory = SharedMemory.create(RANKS)) {
      Engine[] engines = new Engine[RANKS];
      Arrays.setAll(engines, rank -> new Engine(new ShmTransport(memory.locator(), rank, RANKS)));
      Communicator[] worlds = new Communicator[RANKS];
      Arrays.setAll(worlds, rank -> Communicator.world(rank, RANKS));
      Receive receive = new Receive();
      receive.region().bindTarget(new byte[BYTES], 0, BYTES, BYTE);
      receive.from(worlds[to].context(), from, 0);
      engines[to].start(receive);
      Send send = new Send();
      send.region().bindSource(new byte[BYTES], 0, BYTES, BYTE);
      send.to(worlds[from].context(), to, from, 0, SendMode.STANDARD);
      engines[from].start(send);

      for (int call = 0; call < 1000; call++) {
        for (int rank : new int[] {1, 2, 0}) {
          Collective broadcast = new Collective();
          broadcast.receive().set(new byte[1], 0, 1, BYTE);
          broadcast.start(engines[rank], worlds[rank], CollectiveKind.BROADCAST, 1, null);
          while (!broadcast.isComplete()) {
            engines[rank].progress();
          }
        }
        engines[2].progress();
      }

      assertThat(receive.isComplete()).isTrue();
    }
  }
}
