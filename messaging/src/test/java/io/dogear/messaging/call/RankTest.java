package io.dogear.messaging.call;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.messaging.transport.SeededNetwork;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class RankTest {
  private final Rank rank = new Rank(new SeededNetwork(1, 1).transport(0));
  private long counter;

  @Test
  void threadsThatComeUnannouncedExcludeTheMainThreadAndEachOther() throws InterruptedException {
    for (int round = 1; round <= 30; round++) {
      Rank fresh = new Rank(new SeededNetwork(1, round).transport(0));
      Runnable count =
          () -> {
            for (int i = 0; i < 50_000; i++) {
              fresh.enter();
              counter++;
              fresh.exit();
            }
          };
      List<Thread> threads =
          List.of(Thread.ofPlatform().start(count), Thread.ofPlatform().start(count));
      count.run();
      for (Thread thread : threads) {
        thread.join();
      }
      assertThat(counter).isEqualTo(150_000L * round);
    }
  }

  @Test
  void aSleepPassesTheGateAtOnceAndEndsWhenInterrupted() {
    List<String> calls = new ArrayList<>();
    rank.setSafepointHandler(
        call -> {
          calls.add(call.name() + " " + rank.waitingIn());
          Thread.currentThread().interrupt();
          return SafepointHandler.Next.PROCEED;
        });
    Thread.ofPlatform()
        .start(
            () -> {
              while (rank.waitingIn() == null) {
                Thread.onSpinWait();
              }
              rank.arm();
            });
    assertThatThrownBy(() -> rank.sleep(TimeUnit.HOURS.toNanos(1)))
        .isInstanceOf(InterruptedException.class);
    assertThat(calls).containsExactly("Thread.sleep Thread.sleep");
    assertThat(Thread.interrupted()).isFalse();
  }

  @Test
  void aHelperGetsInOnlyBetweenItsAdmissionAndItsDismissal() {
    assertThat(rank.tryEnterAsHelper()).isFalse();
    rank.enter();
    rank.admitHelper();
    assertThat(helpsOnAnotherThread()).isFalse();
    rank.exit();
    assertThat(helpsOnAnotherThread()).isTrue();
    assertThat(helpsOnAnotherThread()).isFalse();
  }

  private boolean helpsOnAnotherThread() {
    return CompletableFuture.supplyAsync(
            () -> {
              if (!rank.tryEnterAsHelper()) {
                return false;
              }
              rank.dismissHelper();
              rank.exit();
              return true;
            })
        .join();
  }
}
