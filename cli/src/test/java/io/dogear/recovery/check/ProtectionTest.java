package io.dogear.recovery.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.control.TraceEvent;
import io.dogear.recovery.control.TraceEvent.Kind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Judges made-up traces of one rank. Times are in milliseconds. */
class ProtectionTest {
  private static final long MILLI = 1_000_000;
  private static final String BARRIER = "barrier at Solver.main(Solver.java:9)";
  private static final String POINT = "checkpoint point at Solver.main(Solver.java:8)";

  private long startUp = 300;
  private long afterFinalize = 20;

  @Test
  void anObstacleInARealPartOfTheRunFailsWhereverItLies() {
    for (int from : List.of(0, 35, 70)) {
      Protection protection = surveyed(100, 40, step -> from <= step && step < from + 30);

      assertThat(protection.isEnough()).isFalse();
      assertThat(protection.protectedShare()).isBetween(0.64, 0.72);
      assertThat(protection.report())
          .contains("rank 0, from " + BARRIER + ", call " + (from + 2), "because a socket");
    }
  }

  @Test
  void aBriefObstaclePassesAndIsReportedThoughItsChecksSlowTheSurveyDown() {
    Protection protection = surveyed(100, 40, step -> 50 <= step && step < 55);

    assertThat(protection.isEnough()).isTrue();
    assertThat(protection.report()).contains("is brief", "because a socket");
  }

  @Test
  void obstaclesThatOftenGoAwayOnlyDelayCheckpoints() {
    assertThat(surveyed(100, 200, step -> step % 5 != 0).isEnough()).isTrue();
  }

  @Test
  void severalLongStretchesAddUp() {
    assertThat(surveyed(100, 200, step -> step % 20 != 0).isEnough()).isFalse();
  }

  @Test
  void aRunTooShortToTimeIsJudgedByItsCalls() {
    assertThat(surveyed(4, 1, step -> step == 1).isEnough()).isTrue();
    Protection most = surveyed(4, 1, step -> step > 0);
    assertThat(most.isEnough()).isFalse();
    assertThat(most.report()).contains("25% of the run's calls");
  }

  @Test
  void manyQuickCallsWithAnObstacleDoNotOutweighALongComputation() {
    long[] times = LongStream.rangeClosed(1, 11).map(call -> call < 11 ? call : 5000).toArray();

    assertThat(surveyed(run(BARRIER, times), step -> step < 9).isEnough()).isTrue();
  }

  @Test
  void aDeclaredJobNeedsAPointInEachPartOfItsRun() {
    assertThat(declared(10, 1000, 2000, 3000).isEnough()).isTrue();
    assertThat(declared(10, 4000).report()).contains("Protected: 1% ", "to the end of the program");
    assertThat(declared(10, 4000).isEnough()).isFalse();
    assertThat(declared(4000, 4010).report()).contains("from the start of the program");
    assertThat(declared(4000, 4010).isEnough()).isFalse();
  }

  @Test
  void slowSetUpCountsOnlyIfTheHostIsNotBusy() {
    assertThat(declared(2000, 2010).isEnough()).isFalse();
    startUp = 1500;
    assertThat(declared(2000, 2010).isEnough()).isTrue();
  }

  @Test
  void workAfterFinalizeIsUnprotected() {
    afterFinalize = 3000;

    Protection protection = surveyed(10, 100, _ -> false);

    assertThat(protection.isEnough()).isFalse();
    assertThat(protection.report()).contains("no checkpoint is taken after MPI.Finalize");
  }

  @Test
  void momentsAreSpreadOverTheComputationAndRepeatWithTheirSeed() {
    Timeline run = run(BARRIER, 10, 4010, 4020);

    for (long seed = 0; seed < 20; seed++) {
      List<ScriptedCheckpoint> moments = KillPlan.drawMoments(run, 3, seed);
      assertThat(moments).hasSize(3).isEqualTo(KillPlan.drawMoments(run, 3, seed));
      for (int i = 0; i < 3; i++) {
        assertThat(moments.get(i).first()).isEqualTo(2);
        assertThat(moments.get(i).delayMillis()).isBetween(1000L * i, 1000L * i + 1001);
      }
    }
    assertThat(KillPlan.drawMoments(run(BARRIER, 100, 200, 300), 3, 0)).isEmpty();
  }

  /** Init at 0, then a call at each of these times. The last of them is Finalize. */
  private Timeline run(String site, long... times) {
    List<TraceEvent> events = new ArrayList<>();
    events.add(new TraceEvent(Kind.START, 0, 0, 0, 0, "", ""));
    events.add(new TraceEvent(Kind.CALL, 0, 1, 0, 0, "Init at Solver.main(Solver.java:3)", ""));
    if (site.equals(POINT)) {
      events.add(new TraceEvent(Kind.DECLARED, 0, 1, 0, 0, "", ""));
    }
    for (int i = 0; i < times.length; i++) {
      String name = i < times.length - 1 ? site : "Finalize at Solver.main(Solver.java:12)";
      events.add(new TraceEvent(Kind.CALL, 0, i + 2, times[i] * MILLI, 0, name, ""));
    }
    return new Timeline(events, (times[times.length - 1] + afterFinalize) * MILLI, startUp * MILLI);
  }

  private Protection declared(long... times) {
    Timeline run = run(POINT, times);
    return new Protection(run, StretchFinder.find(run, run, List.of(), Set.of(1L)));
  }

  private Protection surveyed(int steps, long stepMillis, IntPredicate unsavable) {
    long[] times = LongStream.rangeClosed(1, steps + 1L).map(step -> step * stepMillis).toArray();
    return surveyed(run(BARRIER, times), unsavable);
  }

  /** Surveys every step's call. Each failed try holds the survey up for a second. */
  private Protection surveyed(Timeline run, IntPredicate unsavable) {
    List<TraceEvent> events = new ArrayList<>();
    List<TraceEvent> obstacles = new ArrayList<>();
    Set<Long> committed = new HashSet<>();
    for (TraceEvent call : run.calls(0)) {
      long nanos = call.nanos() + obstacles.size() * 1000L * MILLI;
      TraceEvent late =
          new TraceEvent(Kind.CALL, 0, call.call(), nanos, call.call(), call.site(), "");
      events.add(late);
      if (call.site().equals(BARRIER) && unsavable.test((int) call.call() - 2)) {
        obstacles.add(late.asObstacle("a socket"));
      } else {
        committed.add(call.call());
      }
    }
    Timeline survey = new Timeline(events, events.getLast().nanos(), startUp * MILLI);
    return new Protection(run, StretchFinder.find(run, survey, obstacles, committed));
  }
}
