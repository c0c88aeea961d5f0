package io.dogear.messaging.rma;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.reduce.BuiltinOperator;
import io.dogear.messaging.transport.SeededNetwork;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The rules that keep a window's memory use bounded and its lock fair, on one thread. */
class WindowFlowTest {
  private static final TypeMap BYTE = TypeMap.of(Primitive.BYTE);

  private final List<Engine> engines = new ArrayList<>();
  private final List<Window> windows = new ArrayList<>();

  /** Makes a window in which only rank 0 has memory. */
  private byte[] open(int ranks, int bytes) {
    byte[] memory = new byte[bytes];
    open(ranks, rank -> WindowMemory.fixed(memory, rank == 0 ? bytes : 0, 1));
    return memory;
  }

  private void open(int ranks, IntFunction<WindowMemory> memoryOfRank) {
    SeededNetwork network = new SeededNetwork(ranks, 1, 1 << 15);
    List<WindowCreation> creations = new ArrayList<>();
    for (int rank = 0; rank < ranks; rank++) {
      engines.add(new Engine(network.transport(rank)));
      WindowMemory exposed = memoryOfRank.apply(rank);
      creations.add(
          WindowCreation.start(engines.get(rank), Communicator.world(rank, ranks), exposed));
      windows.add(creations.get(rank).window());
    }
    runUntil(() -> creations.stream().allMatch(WindowCreation::isComplete));
  }

  private void runUntil(BooleanSupplier condition) {
    for (int rounds = 0; !condition.getAsBoolean(); rounds++) {
      assertThat(rounds).as("rounds of a wait that never ends").isLessThan(100_000);
      engines.forEach(Engine::progress);
    }
  }

  private void run(int rounds) {
    for (int i = 0; i < rounds; i++) {
      engines.forEach(Engine::progress);
    }
  }

  private Epochs epochs(int rank) {
    return windows.get(rank).epochs();
  }

  @Test
  void aTargetThatHoldsFramesBackIsSentOnlyAsMuchAsTheCreditAllows() {
    byte[] memory = open(2, 32 << 20);
    byte[] data = new byte[memory.length];
    new SplittableRandom(1).nextBytes(data);
    runUntil(epochs(1).lock(0, true, false)::advance);
    engines.get(0).hold(1);
    long framesBefore = engines.get(0).channelCounts().frames();

    Access put = new Access();
    put.origin().bindSource(data, 0, data.length, BYTE);
    assertThat(
            windows.get(1).start(put, Verb.PUT, BuiltinOperator.REPLACE, 0, 0, data.length, BYTE))
        .isNull();
    run(10_000);
    long heldBytes = (engines.get(0).channelCounts().frames() - framesBefore) << 15;
    assertThat(heldBytes).isBetween(7L << 20, 9L << 20);

    engines.get(0).releaseAll();
    runUntil(epochs(1).unlock(0)::advance);
    assertThat(Arrays.mismatch(memory, data)).isEqualTo(-1);
  }

  @Test
  void anOriginWithManyUnfinishedAccessesWaitsAndMayReuseASmallBuffer() {
    byte[] memory = open(2, 1000);
    runUntil(epochs(1).lockAll(true)::advance);
    byte[] reused = new byte[1];
    int waits = 0;
    for (int i = 0; i < memory.length; i++) {
      reused[0] = (byte) i;
      Access put = new Access();
      put.origin().bindSource(reused, 0, 1, BYTE);
      Synchronization room =
          windows.get(1).start(put, Verb.PUT, BuiltinOperator.REPLACE, 0, i, 1, BYTE);
      if (room != null) {
        waits++;
        runUntil(room::advance);
      }
    }
    runUntil(epochs(1).unlockAll()::advance);
    assertThat(waits).isEqualTo(3);
    assertThat(IntStream.range(0, memory.length)).allMatch(i -> memory[i] == i.byteValue());
  }

  @Test
  void aRefusedAccessIsReportedOnlyByACallThatCompletesAccessesToItsTarget() {
    open(3, _ -> WindowMemory.dynamic());
    windows.get(1).memory().attach(new byte[1], 1);
    runUntil(epochs(0).lock(2, false, true)::advance);
    assertThat(putByte(2)).isNull();
    run(100);

    assertThat(failureOf(epochs(0).lock(1, false, true))).isNull();
    Synchronization room = null;
    while (room == null) {
      room = putByte(1);
    }
    assertThat(failureOf(room)).isNull();
    assertThat(failureOf(epochs(0).unlock(1))).isNull();
    assertThat(failureOf(epochs(0).flushAll(true)))
        .hasMessageContaining("that rank 2 had attached");
    assertThat(failureOf(epochs(0).unlock(2))).isNull();
  }

  private Synchronization putByte(int target) {
    Access put = new Access();
    put.origin().bindSource(new byte[1], 0, 1, BYTE);
    return windows.getFirst().start(put, Verb.PUT, BuiltinOperator.REPLACE, target, 0, 1, BYTE);
  }

  private Throwable failureOf(Synchronization wait) {
    runUntil(wait::advance);
    return wait.failure();
  }

  @Test
  void aReaderWaitsBehindAWriterUntilItInsists() {
    open(4, 1);
    runUntil(epochs(1).lock(0, false, false)::advance);
    Synchronization writer = epochs(2).lock(0, true, false);
    run(100);
    Synchronization reader = epochs(3).lock(0, false, false);
    run(100);
    assertThat(reader.advance()).isFalse();

    reader.hurry();
    runUntil(reader::advance);
    // Readers go on passing only while the first of them keeps the writer out.
    runUntil(epochs(3).unlock(0)::advance);
    runUntil(epochs(3).lock(0, false, false)::advance);
    runUntil(epochs(1).unlock(0)::advance);
    Synchronization again = epochs(1).lock(0, false, false);
    run(100);
    assertThat(List.of(writer.advance(), again.advance())).containsOnly(false);

    runUntil(epochs(3).unlock(0)::advance);
    runUntil(writer::advance);
    assertThat(again.advance()).isFalse();
    runUntil(epochs(2).unlock(0)::advance);
    runUntil(again::advance);
  }

  @Test
  void lockAllHoldsNoHigherLockWhileItWaitsForALowerOne() {
    open(3, 1);
    runUntil(epochs(2).lock(0, true, false)::advance);
    Synchronization all = epochs(1).lockAll(false);
    run(100);
    Synchronization second = epochs(2).lock(1, true, false);
    runUntil(() -> !all.advance() && second.advance());
    runUntil(epochs(2).unlock(0)::advance);
    runUntil(epochs(2).unlock(1)::advance);
    runUntil(all::advance);
  }
}
