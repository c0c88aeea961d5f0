package io.dogear.ckpt.clock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.messaging.call.CurrentRank;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.transport.shm.SharedMemory;
import io.dogear.messaging.transport.shm.ShmTransport;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ClockStandInsTest {
  @Test
  void everySleepWaitsInTheRankAndFailsAsTheJdksDoes() throws Exception {
    Rank rank;
    try (SharedMemory memory = SharedMemory.create(1)) {
      rank = new Rank(new ShmTransport(memory.locator(), 0, 1));
    }
    CurrentRank.install(rank, null);
    try {
      ClockStandIns.sleep(0);
      ClockStandIns.sleep(0, 1);
      ClockStandIns.sleep(Duration.ZERO);
      ClockStandIns.sleep(TimeUnit.NANOSECONDS, 1);
      assertThatThrownBy(() -> ClockStandIns.sleep(-1))
          .isInstanceOf(IllegalArgumentException.class);
      Thread.currentThread().interrupt();
      assertThatThrownBy(() -> ClockStandIns.sleep(Long.MAX_VALUE))
          .isInstanceOf(InterruptedException.class);

      assertThat(rank.calls()).isEqualTo(5);
    } finally {
      CurrentRank.install(null, null);
    }
  }
}
