package io.dogear.recovery.control;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class LeaseTest {
  private static final long SECOND = 1_000_000_000;

  private final Lease lease = new Lease(Duration.ofSeconds(20));

  @Test
  void silenceIsOverdueAfterHalfALeaseAndExpiresAfterAWholeOne() {
    Lease.Tracker tracker = lease.track(100 * SECOND);
    tracker.observe(1, 105 * SECOND);
    assertThat(tracker.isOverdue(115 * SECOND)).isFalse();
    assertThat(tracker.isOverdue(116 * SECOND)).isTrue();
    assertThat(tracker.hasExpired(124 * SECOND)).isFalse();
    assertThat(tracker.hasExpired(125 * SECOND)).isTrue();
  }

  @Test
  void aCountThatReturnsAfterAFailedReadIsNoBeat() {
    Lease.Tracker tracker = lease.track(0);
    tracker.observe(7, SECOND);
    tracker.observe(0, 2 * SECOND);
    tracker.observe(7, 3 * SECOND);
    assertThat(tracker.silentNanos(3 * SECOND)).isEqualTo(2 * SECOND);
  }

  @Test
  void ranksOfALargeJobBeatLessOftenButFourTimesInALease() {
    assertThat(lease.rankBeatNanos(4)).isEqualTo(SECOND / 2);
    assertThat(lease.rankBeatNanos(400)).isEqualTo(2 * SECOND);
    assertThat(lease.rankBeatNanos(16_384)).isEqualTo(5 * SECOND);
  }

  @Test
  void aTakeoverWaitsForLongerThanARankCanRunOn() {
    assertThat(lease.takeoverWait()).isEqualTo(Duration.ofSeconds(25));
  }
}
