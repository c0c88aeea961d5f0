package io.dogear.recovery.supervisor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class StoreWorkerTest {
  private static final Duration LONG = Duration.ofMinutes(1);

  @Test
  void aStuckChangeTimesOutAndHoldsUpNoLaterCaller() throws Exception {
    StoreWorker worker = new StoreWorker();
    CountDownLatch disk = new CountDownLatch(1);
    CountDownLatch tidied = new CountDownLatch(1);
    assertThat(worker.within(LONG, () -> 7)).isEqualTo(7);

    assertThatThrownBy(
            () -> worker.within(Duration.ofMillis(1), () -> disk.await(1, TimeUnit.MINUTES)))
        .isExactlyInstanceOf(TimeoutException.class);
    worker.eventually(LONG, tidied::countDown);
    assertThatThrownBy(() -> worker.within(LONG, () -> 8))
        .isInstanceOf(StoreWorker.StillStuck.class);
    assertThat(tidied.getCount()).isOne();

    disk.countDown();
    assertThat(tidied.await(1, TimeUnit.MINUTES)).isTrue();
  }
}
