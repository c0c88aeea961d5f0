package io.dogear.ckpt.declared;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.ckpt.Refused;
import io.dogear.ckpt.declared.ThreadJob.Member;
import io.dogear.store.part.PartSource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Programs that are right when unbroken, run to their end and then again from a checkpoint. */
class RestartCheckTest {
  private static final int STEPS = 6;
  private static final int CUT = 3;

  private ThreadJob job;

  /** Counts its steps in an array with ghost cells. */
  private static final class Solver {
    final DeclaredState state;
    final Variable<Integer> step;
    final int[][] cells = new int[3][3];

    Solver(Member member) {
      state = member.state;
      step = state.shared("step", int.class, 0);
      state.array(
          GlobalArray.of("cells", int.class, 1, 1),
          Block.at(0, 0).sized(1, 1).ghosts(1).in(() -> cells));
    }

    void loop(Runnable body) {
      for (; step.get() < STEPS; step.set(step.get() + 1)) {
        body.run();
      }
      assertThat(cells[1][1]).isEqualTo(STEPS);
    }

    void compute() {
      cells[1][1]++;
    }

    void saveOnce() {
      if (step.get() == CUT) {
        state.checkpoint(null);
      }
    }

    void rightLoop() {
      loop(
          () -> {
            state.point();
            saveOnce();
            compute();
          });
    }
  }

  @BeforeEach
  void makeJob(@TempDir Path scratch) {
    job = new ThreadJob(scratch);
  }

  private Throwable restartOf(Consumer<Solver> program) {
    job.run(1, m -> program.accept(new Solver(m)));
    return job.attempt(1, m -> program.accept(new Solver(m))).getFirst();
  }

  @Test
  void ghostCellsAndASecondPointBeforeTheWorkAreNoChange() {
    Consumer<Solver> ghosts = s -> Arrays.fill(s.cells[0], 7);
    assertThat(restartOf(ghosts.andThen(Solver::rightLoop))).isNull();
  }

  @Test
  void aPointAfterTheWorkIsRefused() {
    Throwable thrown =
        restartOf(
            s ->
                s.loop(
                    () -> {
                      s.compute();
                      s.saveOnce();
                    }));
    assertThat(thrown)
        .isInstanceOf(Refused.class)
        .hasMessageContainingAll(
            "rank 0 changed [cells]", "Solver.saveOnce:", "one point, at its top");
  }

  @Test
  void aSecondPointAfterTheWorkIsRefused() {
    Throwable thrown =
        restartOf(
            s ->
                s.loop(
                    () -> {
                      s.state.point();
                      s.compute();
                      s.saveOnce();
                    }));
    assertThat(thrown).isInstanceOf(Refused.class).hasMessageContaining("changed [cells]");
  }

  @Test
  void setUpThatOverwritesWhatWasRestoredIsRefused() {
    Consumer<Solver> reset =
        s -> {
          s.step.set(0);
          s.cells[1][1] = 0;
        };
    assertThat(restartOf(reset.andThen(Solver::rightLoop)))
        .isInstanceOf(Refused.class)
        .hasMessageContaining("changed [cells, step]");
  }

  @Test
  void setUpMayChangeWhatItRevises() {
    job.run(1, m -> new Solver(m).rightLoop());
    job.run(
        1,
        m -> {
          m.state.revise("step");
          Solver solver = new Solver(m);
          m.state.revise("cells");
          solver.step.set(CUT + 1);
          solver.compute();
          solver.rightLoop();
        });
  }

  @Test
  void changedCodeNeedNotHaveThePointWhereItWasCut() {
    job.run(1, m -> new Solver(m).rightLoop());
    job.run(
        1,
        m -> {
          Solver solver = new Solver(m);
          solver.loop(
              () -> {
                m.state.point();
                solver.compute();
              });
        });
  }

  @Test
  void aNameGivenBeforeTheLoopStaysWithTheStateThatItWasGivenTo() {
    Consumer<Member> program =
        m -> {
          Variable<Integer> step = m.state.shared("step", int.class, 0);
          m.state.checkpoint("start");
          for (; step.get() < 2; step.set(step.get() + 1)) {
            m.state.checkpoint("latest");
          }
        };
    job.run(2, program);
    job.run(2, program);
    job.run(3, program);
    assertThat(job.namesAsked).containsOnlyOnce("start");
  }

  @Test
  void workOnAnInitialValueThatWasReplacedIsRefusedAndNeverSaved() {
    job.run(1, m -> logInto(m, new ArrayList<>()).checkpoint(null));
    job.run(
        1,
        m -> {
          List<Integer> log = new ArrayList<>();
          logInto(m, log).point();
          log.add(1);
          assertThatThrownBy(m.state::point).hasMessageContaining("initial value of [log]");
        });
    List<PartSource> good = job.newest;
    job.run(
        1,
        m -> {
          List<Integer> log = new ArrayList<>();
          logInto(m, log);
          for (int point = 0; point < 9; point++) {
            m.state.point();
          }
          log.add(1);
          assertThatThrownBy(() -> m.state.checkpoint(null)).hasMessageContaining("Variable.get");
          assertThatThrownBy(m.state::point).isInstanceOf(Refused.class);
          assertThat(log).hasSize(2);
        });
    assertThat(job.newest).isSameAs(good);
  }

  private static DeclaredState logInto(Member member, List<Integer> log) {
    member.state.perRank("log", List.class, log);
    log.add(0);
    return member.state;
  }
}
