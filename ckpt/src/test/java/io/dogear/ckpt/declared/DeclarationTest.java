package io.dogear.ckpt.declared;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.ckpt.Declined;
import io.dogear.ckpt.declared.ThreadJob.Member;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is declared, what comes back, and what is refused. */
class DeclarationTest {
  private static final GlobalArray LINE = GlobalArray.of("line", int.class, 6);

  private ThreadJob job;

  @BeforeEach
  void makeJob(@TempDir Path scratch) {
    job = new ThreadJob(scratch);
  }

  private static Block part(int start, int size) {
    return Block.at(start).sized(size).in(() -> new int[size]);
  }

  private static void failsEverywhere(Member member, Runnable call, String... texts) {
    assertThatThrownBy(call::run).as("on rank " + member.id).hasMessageContainingAll(texts);
  }

  private void saveLine(Consumer<Member> more) {
    job.run(
        2,
        m -> {
          int[] values = {3 * m.id, 3 * m.id + 1, 3 * m.id + 2};
          m.state.array(LINE, Block.at(3L * m.id).sized(3).in(() -> values));
          more.accept(m);
          m.state.checkpoint(null);
        });
  }

  @Test
  void aFaultOnOneRankIsTheSameErrorOnAll() {
    job.run(
        3,
        m -> {
          boolean odd = m.id == 1;
          Block own = part(2 * m.id, 2);
          BiConsumer<GlobalArray, String> array =
              (wrong, text) ->
                  failsEverywhere(m, () -> m.state.array(odd ? wrong : LINE, own), text);
          array.accept(
              GlobalArray.of("lime", int.class, 6), "'line' on ranks 0, 2; 'lime' on rank 1");
          array.accept(GlobalArray.of("line", long.class, 6), "int on ranks 0, 2; long on rank 1");
          array.accept(GlobalArray.of("line", int.class, 6, 1), "6 on ranks 0, 2; 6x1 on rank 1");
          array.accept(LINE.chunked(2), "chunk shape must be the same on all ranks");
          BiConsumer<Block, String> block =
              (wrong, text) ->
                  failsEverywhere(m, () -> m.state.array(LINE, odd ? wrong : own), text);
          block.accept(
              part(1, 2), "rank 0's block of 2 at [0] overlaps rank 1's block of 2 at [1]");
          block.accept(part(5, 2), "rank 1's block of 2 at [5] does not lie in the array of 6 int");
          block.accept(part(-1, 1), "does not lie in");
          block.accept(own.sized(Long.MAX_VALUE), "does not lie in");
          block.accept(Block.at(2), "does not lie in");
          block.accept(Block.at(2).sized(2), "rank 1's block of 2 at [2] has no buffer");
          block.accept(own.in(() -> new int[1]), "too small");
          block.accept(own.in(() -> new int[4]), "exactly 2 elements with its ghost cells");
          block.accept(own.in(() -> new float[2]), "holds FLOAT");
          block.accept(own.in(() -> ByteBuffer.allocate(8)), "native byte order");
          block.accept(own.ghosts(1, 1), "does not fit at [1, 1]");
          block.accept(own.ghosts(-1), "does not fit at [-1]");
          failsEverywhere(
              m, () -> m.state.array(GlobalArray.of("s", String.class, 1)), "primitive");
          failsEverywhere(m, () -> m.state.array(GlobalArray.of("a/b", int.class, 1)), "name");
          GlobalArray grid = GlobalArray.of("grid", int.class, 9, 9);
          Block transposed = Block.at(3L * m.id, 0).sized(3, 2).in(() -> new int[2][3]);
          failsEverywhere(m, () -> m.state.array(grid, transposed), "exactly 3x2", "of 2x3");
          for (int[] last : new int[][] {new int[1], new int[3], null}) {
            Block ragged = transposed.in(() -> new int[][] {new int[2], new int[2], last});
            failsEverywhere(m, () -> m.state.array(grid, ragged), "does not fit its buffer");
          }
          m.state.array(LINE, own);
          failsEverywhere(m, () -> m.state.array(LINE, own), "declared already");
          m.state.point();
          failsEverywhere(m, () -> m.state.shared("late", int.class, 0), "before the first");
        });
  }

  @Test
  void sharedVariablesAndArraysGoToAnyNumberOfRanks() {
    saveLine(m -> m.state.shared("names", List.class, new ArrayList<String>()).get().add("x"));
    job.run(
        4,
        m -> {
          int[] values = {-1, -1, -1, -1};
          Block own = Block.at(2L * m.id).sized(2).ghosts(1).in(() -> values);
          m.state.array(LINE.chunked(4), m.id < 3 ? new Block[] {own} : new Block[0]);
          assertThat(values)
              .containsExactly(-1, m.id < 3 ? 2 * m.id : -1, m.id < 3 ? 2 * m.id + 1 : -1, -1);
          assertThat(m.state.shared("names", List.class, List.of()).get()).isEqualTo(List.of("x"));
          assertThat(m.state.perRank("new", int.class, 7).get()).isEqualTo(7);
          assertThat(m.state.isResumed()).isTrue();
          m.state.point();
        });
  }

  @Test
  void blocksThatWereRedistributedAreSavedWhereTheyNowAre() {
    saveLine(
        m -> {
          m.state.point();
          Block all = Block.at(0).sized(6).in(() -> new int[] {9, 8, 7, 6, 5, 4});
          m.state.redistribute(LINE, m.id == 1 ? new Block[] {all} : new Block[0]);
        });
    int[] values = new int[6];
    job.run(1, m -> m.state.array(LINE, Block.at(0).sized(6).in(() -> values)));
    assertThat(values).containsExactly(9, 8, 7, 6, 5, 4);
  }

  @Test
  void variablesOfOneRankAndMessagesTieACheckpointToItsDecomposition() {
    saveLine(
        m -> {
          m.state.perRank("seed", long.class, 5L + m.id);
          m.send(m.world, 1 - m.id, 17, 1);
        });
    assertThatThrownBy(() -> job.run(3, _ -> {}))
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageContainingAll(
            "from 2 ranks to 3",
            "rank 1's variable 'seed'",
            "from rank 0 to rank 1 with tag 17 on communicator WORLD");
    job.run(
        2,
        m -> {
          failsEverywhere(m, () -> m.state.array(LINE, part(3 - 3 * m.id, 3)), "'seed'", "tag 17");
          m.state.array(LINE, part(3 * m.id, 3));
          assertThat(m.state.perRank("seed", long.class, 0L).get()).isEqualTo(5L + m.id);
        });
  }

  @Test
  void aSharedVariableThatDifferedIsNotSpreadToOtherRanks() {
    saveLine(m -> m.state.shared("step", int.class, m.id));
    job.run(2, m -> assertThat(m.state.shared("step", int.class, -1).get()).isEqualTo(m.id));
    job.run(
        1,
        m -> {
          failsEverywhere(
              m, () -> m.state.shared("step", int.class, -1), "ranks 0 and 1 saved different");
          m.state.discard("step");
          assertThat(m.state.shared("step", int.class, -1).get()).isEqualTo(-1);
        });
  }

  @Test
  void aSharedVariableThatRankZeroLackedIsNotDroppedByAResize() {
    saveLine(m -> m.state.shared(m.id == 0 ? "ours" : "theirs", int.class, 1));
    job.run(
        1,
        m -> {
          m.state.array(LINE, part(0, 6));
          m.state.discard("ours");
          failsEverywhere(m, m.state::point, "holds [theirs]");
        });
  }

  @Test
  void savedElementsThatNoRankOwnsAreLostOnlyOnPurpose() {
    saveLine(_ -> {});
    job.run(
        4,
        m -> {
          int[] share = new int[6 / 4];
          Block own = Block.at(m.id).sized(share.length).in(() -> share);
          failsEverywhere(
              m, () -> m.state.array(LINE, own), "rank 1 saved", "[4] is now in no rank's blocks");
          m.state.revise("line");
          m.state.array(LINE, own);
          assertThat(share).containsExactly(m.id);
        });
  }

  @Test
  void anArrayIsDiscardedOnAllRanksOrOnNone() {
    saveLine(_ -> {});
    job.run(
        2,
        m -> {
          if (m.id == 0) {
            m.state.discard("line");
          }
          failsEverywhere(
              m,
              () -> m.state.array(LINE, part(3 * m.id, 3)),
              "discarded on rank 0; kept on rank 1");
        });
  }

  @Test
  void whatDoesNotFitTheCheckpointIsRefusedByName() {
    job.run(
        2,
        m -> {
          m.state.array(LINE, part(4 * m.id, 2));
          m.state.shared("step", int.class, 3);
          m.state.checkpoint(null);
        });
    job.run(
        2,
        m -> {
          GlobalArray longer = GlobalArray.of("line", int.class, 7);
          GlobalArray other = GlobalArray.of("other", int.class, 7);
          failsEverywhere(
              m,
              () -> m.state.array(LINE, part(3 * m.id, 2)),
              "rank 1's",
              "[3], which no rank saved");
          failsEverywhere(m, () -> m.state.array(longer), "it is 7 int, but was saved as 6 int");
          failsEverywhere(m, () -> m.state.array(other), "no such array");
          failsEverywhere(
              m, () -> m.state.shared("step", long.class, 0L), "holds a java.lang.Integer");
          failsEverywhere(m, m.state::point, "holds [line, step]");
          assertThat(m.state.wasSaved("line")).isTrue();
          assertThat(m.state.wasSaved("other")).isFalse();
          List.of("line", "other", "step").forEach(m.state::discard);
          m.state.array(longer);
          m.state.array(other);
          assertThat(m.state.shared("step", long.class, 0L).get()).isZero();
          m.state.point();
        });
  }

  @Test
  void whatCannotBeSavedDeclinesOnEveryRankAndTheJobGoesOn() {
    job.run(
        2,
        m -> {
          Variable<Object> held =
              m.state.perRank("held", Object.class, m.id == 1 ? new Thread() : 0);
          Variable<Integer> prepared = m.state.perRank("prepared", int.class, 0);
          assertThatThrownBy(() -> m.state.checkpoint(null)).isInstanceOf(Declined.class);
          held.set(null);
          m.state.beforeSave(() -> prepared.set(1));
          m.state.checkpoint(null);
        });
    assertThat(job.declines).singleElement().asString().contains("'held'", "java.lang.Thread");
    job.run(2, m -> assertThat(m.state.perRank("prepared", int.class, 0).get()).isOne());
  }
}
