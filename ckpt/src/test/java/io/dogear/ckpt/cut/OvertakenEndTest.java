package io.dogear.ckpt.cut;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Marker;
import io.dogear.messaging.engine.Traffic;
import io.dogear.messaging.transport.shm.SharedMemory;
import io.dogear.messaging.transport.shm.ShmTransport;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class OvertakenEndTest {
  private static final class Outcomes implements CutProtocol.Effects {
    final List<String> seen = new ArrayList<>();

    @Override
    public void wanted() {}

    @Override
    public Consumer<Traffic> capture(long number) {
      return _ -> {};
    }

    @Override
    public void drained(long number) {}

    @Override
    public void declined(long number, DeclineReason reason) {}

    @Override
    public void ended(long number, boolean committed) {
      seen.add(number + (committed ? " committed" : " given up"));
    }
  }

  @Test
  void aRequestThatOvertakesTheNewsOfACommitDoesNotTurnItIntoADecline() {
    try (SharedMemory memory = SharedMemory.create(4)) {
      Outcomes outcomes = new Outcomes();
      Engine[] engines = new Engine[4];
      CutProtocol[] ranks = new CutProtocol[4];
      for (int rank = 0; rank < 4; rank++) {
        engines[rank] = new Engine(new ShmTransport(memory.locator(), rank, 4));
        ranks[rank] = new CutProtocol(engines[rank], rank == 2 ? outcomes : new Outcomes());
        engines[rank].onMarkers(ranks[rank]);
        PointAgreement _ = ranks[rank].cutAtPointsOnly();
        ranks[rank].request(1, false);
      }
      // Rank 2's channel from rank 0 is slow.
      engines[2].onMarkers(
          (int peer, Marker marker, long missing) -> {
            if (peer != 0) {
              ranks[2].onMarker(peer, marker, missing);
            }
          });

      ranks[0].end(1, true);
      ranks[3].request(2, false, 1);
      for (int round = 0; round < 20; round++) {
        for (Engine engine : engines) {
          engine.moveFrames();
        }
      }

      assertThat(ranks[2].number()).isEqualTo(2);
      assertThat(outcomes.seen).containsExactly("1 committed");
    }
  }
}
