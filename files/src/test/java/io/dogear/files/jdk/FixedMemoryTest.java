package io.dogear.files.jdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
