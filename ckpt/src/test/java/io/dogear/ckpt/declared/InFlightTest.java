package io.dogear.ckpt.declared;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.ckpt.Declined;
import io.dogear.ckpt.Refused;
import io.dogear.ckpt.declared.ThreadJob.Member;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Receive;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Messages that cross a point, and ranks that are not at one. */
class InFlightTest {
  private ThreadJob job;

  @BeforeEach
  void makeJob(@TempDir Path scratch) {
    job = new ThreadJob(scratch);
  }

  /** Leaves the messages 1 and 2 with tag 0 on their way from rank 0 to rank 1. */
  private void saveTwoMessages() {
    job.run(
        2,
        m -> {
          for (int value = 1; m.id == 0 && value <= 2; value++) {
            m.send(m.world, 1, 0, value);
          }
          m.state.checkpoint(null);
        });
  }

  @Test
  void replayedMessagesComeAfterSetUpAndBeforeAnythingNew() {
    saveTwoMessages();
    job.run(
        2,
        m -> {
          if (m.id == 0) {
            m.send(m.world, 1, 0, 100);
            m.state.point();
            m.send(m.world, 1, 0, 3);
          } else {
            assertThat(m.receive(Engine.ANY_SOURCE, Engine.ANY_TAG)).isEqualTo(100);
            m.state.point();
            assertThat(IntStream.range(0, 3).map(_ -> m.receive(0, 0))).containsExactly(1, 2, 3);
          }
        });
  }

  @Test
  void aLoggedMessageThatSetUpSendsAgainArrivesOnce() {
    saveTwoMessages();
    job.run(
        2,
        m -> {
          if (m.id == 0) {
            m.send(m.world, 1, 0, 2);
            m.state.point();
            m.send(m.world, 1, 0, 3);
          } else {
            m.state.point();
            assertThat(IntStream.range(0, 3).map(_ -> m.receive(0, 0))).containsExactly(1, 2, 3);
          }
        });
  }

  @Test
  void whateverElseSetUpLeavesUnderWayIsRefused() {
    job.run(1, m -> m.state.checkpoint(null));
    Consumer<Member> point = m -> m.state.point();
    Consumer<Member> send = m -> m.send(m.world, 0, 9, 1);
    Consumer<Member> post = m -> m.post(0, 9, new int[1]);
    assertThat(job.attempt(1, send.andThen(point)).getFirst())
        .hasMessageContainingAll("with tag 9", "only if DeclaredState.isResumed() is false");
    assertThat(job.attempt(1, post.andThen(point)).getFirst())
        .hasMessageContaining("request pending");
  }

  @Test
  void aMessageOnACommunicatorThatIsNotMadeAgainIsNamed() {
    job.run(
        1,
        m -> {
          Communicator extra = m.world.derive(0xabc0, m.world.group(), 0, null, null);
          m.rank.liveHandles().replace(null, extra);
          m.send(extra, 0, 5, 1);
          m.state.checkpoint(null);
        });
    assertThat(job.attempt(1, m -> m.state.point()).getFirst())
        .isInstanceOf(Refused.class)
        .hasMessageContainingAll("not been made again", "tag 5 on communicator 000000000000abc0");
  }

  @Test
  void aCollectiveMayStraddleThePointHoweverManySetUpMakes() {
    job.run(
        2,
        m -> {
          IntStream.range(0, m.id == 0 ? 4 : 3).forEach(m::broadcast);
          m.state.checkpoint(null);
        });
    job.run(
        2,
        m -> {
          IntStream.range(0, 5).forEach(i -> assertThat(m.broadcast(50 + i)).isEqualTo(50 + i));
          m.state.point();
          if (m.id == 1) {
            assertThat(m.broadcast(-1)).isEqualTo(3);
          }
          assertThat(m.broadcast(m.id == 0 ? 77 : -1)).isEqualTo(77);
        });
  }

  @Test
  void aMessageOfManyFramesIsPutTogetherAgain() {
    int[] sent = new Random(1).ints(60_000).toArray();
    job.run(
        2,
        m -> {
          m.send(m.world, 1 - m.id, 0, sent);
          m.state.checkpoint(null);
        });
    job.run(
        2,
        m -> {
          m.state.point();
          int[] received = new int[sent.length];
          m.await(m.post(1 - m.id, 0, received)::isComplete);
          assertThat(received).isEqualTo(sent);
        });
  }

  @Test
  void aPendingRequestDeclines() {
    job.run(
        2,
        m -> {
          Receive pending = m.post(1 - m.id, 0, new int[1]);
          assertThatThrownBy(() -> m.state.checkpoint(null)).isInstanceOf(Declined.class);
          m.send(m.world, 1 - m.id, 0, 1);
          m.await(pending::isComplete);
          m.state.checkpoint(null);
        });
    assertThat(job.declines).isNotEmpty().allMatch(reason -> reason.contains("still pending"));
  }

  @Test
  void aRankThatComputesKeepsNoOtherAtItsPoint() {
    CompletableFuture<Integer> cutAtStep = new CompletableFuture<>();
    job.run(
        2,
        m -> {
          Variable<Integer> step = m.state.shared("step", int.class, 0);
          m.broadcast(0);
          int last = m.id == 0 ? 5 : cutAtStep.orTimeout(2, TimeUnit.MINUTES).join();
          for (; step.get() <= last; step.set(step.get() + 1)) {
            if (m.id == 0 && step.get() == last) {
              job.request(false);
            }
            m.state.point();
          }
          cutAtStep.complete(last);
          m.await(() -> job.ended == 1);
        });
    assertThat(job.declines).isEmpty();
    job.run(1, m -> assertThat(m.state.shared("step", int.class, 0).get()).isEqualTo(5));
  }

  @Test
  void aRankThatIsToStopStillSendsWhatAnotherNeedsBeforeItsPoint() {
    job.run(
        2,
        m -> {
          m.broadcast(0);
          if (m.id == 0) {
            job.request(true);
            m.state.point();
            m.send(m.world, 1, 0, 5);
          } else {
            assertThat(m.receive(0, 0)).isEqualTo(5);
            m.state.point();
          }
        });
    assertThat(job.declines)
        .singleElement()
        .asString()
        .contains("can't reach its checkpoint point");
  }

  @Test
  void aCheckpointThatIsAskedForAwayFromAPointDeclines() {
    job.run(
        1,
        m ->
            assertThatThrownBy(() -> m.agent.checkpointHere(null))
                .hasMessageContaining("call DeclaredState.checkpoint"));
  }
}
