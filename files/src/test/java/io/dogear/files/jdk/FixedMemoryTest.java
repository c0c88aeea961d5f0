package io.dogear.files.jdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.files.jdk.FixedMemory.Block;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FixedMemoryTest {
  private final FixedMemory memory = FixedMemory.INSTANCE;

  @Test
  void blocksKeepTheirBytesAndFreedRangesServeAgain() {
    Random random = new Random(1);
    List<MemorySegment> live = new ArrayList<>();
    List<byte[]> model = new ArrayList<>();
    for (int round = 0; round < 20_000; round++) {
      long old = 0;
      byte[] kept = {};
      if (live.size() > random.nextInt(100)) {
        int index = random.nextInt(live.size());
        MemorySegment segment = live.remove(index);
        kept = model.remove(index);
        assertThat(segment.mismatch(MemorySegment.ofArray(kept))).isEqualTo(-1);
        old = segment.address();
        if (random.nextInt(3) > 0) {
          memory.free(old);
          continue;
        }
      }
      byte[] bytes = Arrays.copyOf(kept, 1 + random.nextInt(1 << random.nextInt(14)));
      MemorySegment segment = view(memory.reallocate(old, bytes.length), bytes.length);
      for (int at = kept.length; at < bytes.length; at++) {
        bytes[at] = (byte) round;
        segment.set(ValueLayout.JAVA_BYTE, at, bytes[at]);
      }
      live.add(segment);
      model.add(bytes);
    }
    assertThat(memory.blocks().getLast().end() - memory.blocks().getFirst().address())
        .isLessThan(1 << 20);
    live.forEach(segment -> memory.free(segment.address()));
    assertThat(memory.blocks()).isEmpty();
  }

  /** So a restored allocator, which knows only the blocks, goes on with the same addresses. */
  @Test
  void anAllocationTakesTheLowestOfTheSmallestGapsThatFitAlsoAfterARestore() {
    Random random = new Random(2);
    long start = memory.allocate(1);
    memory.free(start);
    for (int round = 0; round < 5000; round++) {
      List<Block> blocks = memory.blocks();
      long bytes = 16L * (1 + random.nextInt(20));
      if (round % 100 == 0) {
        blocks.forEach(block -> memory.free(block.address()));
        memory.restore(blocks);
        assertThat(memory.blocks()).isEqualTo(blocks);
      } else if (blocks.size() > random.nextInt(100)) {
        long address = blocks.get(random.nextInt(blocks.size())).address();
        long _ = memory.reallocate(address, random.nextInt(3) == 0 ? bytes : 0);
      } else {
        assertThat(memory.allocate(bytes)).isEqualTo(bestFit(start, blocks, bytes));
      }
    }
    memory.blocks().forEach(block -> memory.free(block.address()));
  }

  private static long bestFit(long start, List<Block> blocks, long bytes) {
    Block best = null;
    long end = start;
    for (Block block : blocks) {
      long gap = block.address() - end;
      if (gap >= bytes && (best == null || gap < best.bytes())) {
        best = new Block(end, gap);
      }
      end = block.end();
    }
    return best == null ? end : best.address();
  }

  @Test
  void anAddressInsideABlockCannotBeFreed() {
    long address = memory.allocate(32);
    assertThatThrownBy(() -> memory.free(address + 1)).isInstanceOf(IllegalArgumentException.class);
    memory.free(address);
  }

  @Test
  void impossibleRequestsFailAsInTheJdk() {
    assertThat(memory.allocate(0)).isZero();
    assertThatThrownBy(() -> memory.allocate(-1)).isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> memory.allocate(1L << 60)).isInstanceOf(OutOfMemoryError.class);
  }

  @SuppressWarnings("restricted")
  private static MemorySegment view(long address, int bytes) {
    return MemorySegment.ofAddress(address).reinterpret(bytes);
  }
}
