package io.dogear.recovery.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ticks a countdown by a clock of the test's, against a PBS server that the test plays. */
class TimeLimitCountdownTest {
  private static final long SECOND = 1_000_000_000;

  @TempDir Path home;
  private final Map<String, String> environment = new HashMap<>();
  private final List<String> warnings = new ArrayList<>();
  private long now = -7 * SECOND;
  private int questions;

  /** What the server answers. If that is null, the server fails after 30 s. */
  private String secondsLeft = "3600";

  private TimeLimitCountdown countdown;

  private String qstat(String... words) throws IOException {
    questions++;
    if (secondsLeft == null) {
      Duration before = countdown.timeLeft();
      now += 30 * SECOND;
      assertThat(countdown.timeLeft()).isEqualTo(before == null ? null : before.minusSeconds(30));
      throw new IOException("qstat failed");
    }
    return " job_state = R\n Resource_List.walltime = " + secondsLeft;
  }

  private void start() {
    environment.put("PBS_NODEFILE", home.resolve("absent").toString());
    countdown =
        new TimeLimitCountdown(
            new PbsAllocation(environment, this::qstat), () -> now, warnings::add);
    countdown.tick();
  }

  private void run(int seconds) {
    for (long end = now + seconds * SECOND; now < end; ) {
      now += SECOND;
      countdown.tick();
    }
  }

  @Test
  void aChangedLimitIsNoticedWithinTenMinutes() {
    start();
    secondsLeft = "9000";
    run(599);
    assertThat(countdown.timeLeft()).hasSeconds(3001);
    run(1);

    assertThat(countdown.timeLeft()).hasSeconds(9000);
    assertThat(questions).isEqualTo(2);
  }

  @Test
  void noRoundedAnswerShortensTheLastMinutes() {
    secondsLeft = "650";
    start();
    secondsLeft = "0";
    run(610);

    assertThat(countdown.timeLeft()).hasSeconds(40);
  }

  @Test
  void aSuspensionUsesUpOnlyTheTimeThatTheSchedulerCounts() {
    start();
    now += 7200 * SECOND;
    assertThat(countdown.timeLeft()).as("before the first tick").hasSeconds(3595);
    secondsLeft = "3599";
    countdown.tick();
    assertThat(countdown.timeLeft()).hasSeconds(3599);

    now += 60 * SECOND;
    secondsLeft = "3539";
    countdown.tick();
    assertThat(countdown.timeLeft()).hasSeconds(3539);
  }

  @Test
  void aSchedulerThatFailsIsAskedAgainAndWarnedOfOnce() {
    secondsLeft = null;
    start();
    run(300);
    assertThat(countdown.timeLeft()).isNull();
    secondsLeft = "3600";
    run(60);

    assertThat(countdown.timeLeft()).isBetween(Duration.ofMinutes(59), Duration.ofHours(1));
    assertThat(warnings).singleElement().asString().contains("PBS's time limit", "qstat failed");
  }

  @Test
  void theEnvironmentStandsInOnlyUntilTheSchedulerHasAnswered() {
    environment.put("PBS_WALLTIME", "1000");
    secondsLeft = null;
    start();
    assertThat(countdown.timeLeft()).hasSeconds(1000);
    secondsLeft = "3600";
    run(2);
    long answeredAt = now;
    secondsLeft = null;
    run(1000);

    assertThat(countdown.timeLeft()).isEqualTo(Duration.ofHours(1).minusNanos(now - answeredAt));
    assertThat(warnings).isEmpty();
  }
}
