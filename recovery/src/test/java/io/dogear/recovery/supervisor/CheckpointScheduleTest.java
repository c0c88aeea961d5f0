package io.dogear.recovery.supervisor;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckpointScheduleTest {
  private static final long SECOND = 1_000_000_000;

  /** Daly's expected wall time for a unit of work, with restarts taken as free. */
  private static double wallTime(double interval, double cost, double mtbf) {
    return mtbf * Math.expm1((interval + cost) / mtbf) / interval;
  }

  @ParameterizedTest
  @CsvSource({"1, 86400", "60, 86400", "300, 3600", "900, 1800"})
  void theIntervalWastesAsLittleAsTheBestThatASearchFinds(long cost, long mtbf) {
    double best =
        IntStream.range(1, 20_000)
            .mapToDouble(each -> wallTime(each, (double) cost, (double) mtbf))
            .min()
            .orElseThrow();
    assertThat(
            wallTime((double) CheckpointSchedule.optimum(cost, mtbf), (double) cost, (double) mtbf))
        .isLessThan(best * 1.0001);
  }

  @Test
  void autoFollowsTheMeasuredCost() {
    CheckpointSchedule schedule =
        new CheckpointSchedule(
            new JobSettings.Cadence(new JobSettings.Every.Auto(), Duration.ofDays(1), 3));
    schedule.restart(0);
    assertThat(schedule.due()).isEqualTo(15 * SECOND);
    schedule.measured(2 * SECOND, 3 * SECOND);
    schedule.restart(0);
    assertThat(schedule.due() / SECOND).isEqualTo(586);
  }

  @Test
  void autoWeighsTheCopyAsWellAsTheLocalCheckpoint() {
    long day = 86_400 * SECOND;
    long alone = CheckpointSchedule.optimum(2 * SECOND, day);
    // A quick copy follows each checkpoint, so its cost lengthens the interval.
    assertThat(CheckpointSchedule.optimum(2 * SECOND, 60 * SECOND, 0.1, day))
        .isEqualTo(CheckpointSchedule.optimum(8 * SECOND, day));
    // A slow copy runs all the time anyway, and local checkpoints go on at nearly their own pace.
    assertThat(CheckpointSchedule.optimum(2 * SECOND, 36_000 * SECOND, 0.1, day))
        .isBetween(alone, alone * 11 / 10);
  }

  @Test
  void aStopLeavesTimeToWriteToTheJobDirectoryHoweverQuickLocalCheckpointsAre() {
    CheckpointSchedule schedule =
        new CheckpointSchedule(
            new JobSettings.Cadence(new JobSettings.Every.Never(), Duration.ofDays(1), 3));
    schedule.measuredLocally(SECOND, 10 * SECOND);
    schedule.copying(90 * SECOND);
    assertThat(schedule.stopTime(3600 * SECOND)).isEqualTo(3300 * SECOND);
  }

  @Test
  void slowCheckpointsBringTheLastOneForward() {
    CheckpointSchedule schedule =
        new CheckpointSchedule(
            new JobSettings.Cadence(new JobSettings.Every.Never(), Duration.ofDays(1), 3));
    schedule.measured(SECOND, 100 * SECOND);
    assertThat(schedule.stopTime(3600 * SECOND)).isEqualTo(3300 * SECOND);
  }
}
