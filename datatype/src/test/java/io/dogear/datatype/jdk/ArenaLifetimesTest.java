package io.dogear.datatype.jdk;

import static io.dogear.datatype.Types.BYTE;
import static io.dogear.datatype.Types.assertRefused;
import static io.dogear.datatype.Types.packed;
import static io.dogear.datatype.Types.source;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.DatatypeException.Problem;
import io.dogear.datatype.buffer.BufferRegion;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

@SuppressWarnings("MustBeClosedChecker") // When an arena closes is the subject here.
class ArenaLifetimesTest {
  @Test
  void aClosedArenaIsAnErrorBeforeAndAfterBinding() {
    for (Arena arena : List.of(Arena.ofConfined(), Arena.ofShared())) {
      MemorySegment segment = arena.allocate(8);
      ByteBuffer view = segment.asByteBuffer();
      BufferRegion direct = source(segment, 0, 8, BYTE);
      BufferRegion viewed = source(view, 0, 8, BYTE);
      assertThat(direct.isContiguous()).isFalse();
      arena.close();
      assertRefused(Problem.BUFFER, "closed", () -> packed(direct));
      assertRefused(Problem.BUFFER, "closed", () -> packed(viewed));
      assertRefused(Problem.BUFFER, "closed", () -> source(segment, 0, 8, BYTE));
      assertRefused(Problem.BUFFER, "closed", () -> source(view, 0, 8, BYTE));
    }
  }

  @Test
  void onlyItsOwnerBindsConfinedMemoryButAnyThreadMovesIt() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment segment = arena.allocate(2).fill((byte) 5);
      BufferRegion region = source(segment, 0, 2, BYTE);
      CompletableFuture.runAsync(
              () -> {
                assertThat(packed(region)).containsExactly(5, 5);
                assertRefused(Problem.BUFFER, "confined", () -> source(segment, 0, 2, BYTE));
              })
          .join();
    }
  }

  @Test
  void closingAConfinedArenaUnderAnotherThreadsMoveDoesNotCrash() throws InterruptedException {
    // So large that the C library unmaps it when it is freed.
    int bytes = 40 << 20;
    byte[] into = new byte[bytes];
    Arena arena = Arena.ofConfined();
    BufferRegion region = source(arena.allocate(bytes), 0, bytes, BYTE);
    var moving = new CountDownLatch(2);
    Runnable move =
        () -> {
          while (true) {
            moving.countDown();
            region.pack(0, into, Memory.BYTES, bytes);
          }
        };
    var mover =
        CompletableFuture.runAsync(() -> assertRefused(Problem.BUFFER, "closed", move::run));
    moving.await();
    arena.close();
    mover.join();
  }

  @Test
  void aProgramsOwnCloseActionStillRunsOnce() {
    var runs = new AtomicLong();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment segment =
          Arena.global().allocate(1).reinterpret(arena, _ -> runs.incrementAndGet());
      source(segment, 0, 1, BYTE);
      source(segment, 0, 1, BYTE);
    }
    assertThat(runs).hasValue(1);
  }
}
