package io.dogear.datatype.buffer;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BufferLoanTest {
  private static final TypeMap BYTE = TypeMap.of(Primitive.BYTE);

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void closingAnArenaFreesNothingUntilItsLoansHaveEnded(boolean shared)
      throws InterruptedException {
    AtomicInteger freed = new AtomicInteger();
    CompletableFuture<BufferRegion> region = new CompletableFuture<>();
    CompletableFuture<BufferLoan> lent = new CompletableFuture<>();
    Thread owner =
        Thread.ofPlatform()
            .start(
                () -> {
                  try (Arena arena = shared ? Arena.ofShared() : Arena.ofConfined()) {
                    regionOf(counted(arena, freed)).lend(0, 8).end();
                    region.complete(regionOf(counted(arena, freed)));
                    lent.join();
                  }
                });
    // Another thread makes the loan, as the helper does while the program computes.
    BufferLoan loan = region.join().lend(0, 8);
    lent.complete(loan);
    MemorySegment.Scope lifetime = ((MemorySegment) region.join().buffer()).scope();
    while (owner.isAlive() && (lifetime.isAlive() || owner.getState() != Thread.State.WAITING)) {
      Thread.sleep(1);
    }
    assertThat(freed).hasValue(0);
    assertThat(region.join().lend(0, 8)).isNull();

    loan.end();
    owner.join();
    assertThat(freed).hasValue(2);
  }

  @Test
  void onlyAdjacentBytesOutsideTheHeapAndOutsideFilesAreLent(@TempDir Path home)
      throws IOException {
    ByteBuffer direct = ByteBuffer.allocateDirect(64);
    assertThat(regionOf(direct).lend(4, 4).address())
        .isEqualTo(MemorySegment.ofBuffer(direct).address() + 4);
    assertThat(regionOf(direct.asReadOnlyBuffer()).isLendable()).isTrue();
    assertThat(regionOf(new byte[64]).isLendable()).isFalse();
    assertThat(regionOf(ByteBuffer.allocate(64)).isLendable()).isFalse();
    try (Arena arena = Arena.ofConfined();
        FileChannel file = FileChannel.open(home.resolve("mapped"), CREATE, READ, WRITE)) {
      BufferRegion strided = regionOf(arena.allocate(64));
      strided.bindSource(arena.allocate(64), 0, 4, TypeMap.resized(BYTE, 0, 2));
      assertThat(strided.isLendable()).isFalse();
      ByteBuffer mapped = file.map(MapMode.READ_WRITE, 0, 64);
      assertThat(regionOf(mapped).isLendable()).isFalse();
      assertThat(regionOf(mapped.slice(8, 32).asDoubleBuffer()).isLendable()).isFalse();
      MemorySegment segment = file.map(MapMode.READ_WRITE, 0, 64, arena);
      assertThat(regionOf(segment).isLendable()).isFalse();
      assertThat(regionOf(segment.asByteBuffer()).isLendable()).isFalse();
    }
  }

  /** Memory whose release by the arena is counted. */
  private static MemorySegment counted(Arena arena, AtomicInteger freed) {
    return Arena.global().allocate(8).reinterpret(arena, _ -> freed.incrementAndGet());
  }

  private static BufferRegion regionOf(Object buffer) {
    BufferRegion region = new BufferRegion();
    region.bindSource(buffer, 0, 8, BYTE);
    return region;
  }
}
