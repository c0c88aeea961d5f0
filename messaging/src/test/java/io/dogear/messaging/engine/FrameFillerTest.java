package io.dogear.messaging.engine;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.jdk.LibraryCopy;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FrameFillerTest {
  private static final TypeMap LONG = TypeMap.of(Primitive.LONG);

  private final FrameFiller filler = new FrameFiller();
  private final Send send = new Send();

  @BeforeAll
  @Timeout(120)
  static void link() throws InterruptedException {
    LibraryCopy.prepare();
    while (!LibraryCopy.isLinked()) {
      Thread.sleep(1);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {8 << 10, 33 << 10, (33 << 10) + 16, 66 << 10, 100_000, 256 << 10})
  void scatteredDataFillsFramesOfAnySizeAndNoByteBeyond(int frameBytes) {
    int blocks = 20_000;
    long[] data = new SplittableRandom(frameBytes).longs(7L * blocks).toArray();
    long[] packed =
        IntStream.range(0, 5 * blocks).mapToLong(i -> data[i / 5 * 7 + i % 5]).toArray();
    MemorySegment expected = MemorySegment.ofArray(packed);
    send.region().bindSource(data, 0, 1, TypeMap.vector(blocks, 5, 7, LONG));
    send.prepare();

    try (Arena arena = Arena.ofConfined()) {
      for (long at = 0; at < expected.byteSize(); at += frameBytes) {
        int bytes = (int) Math.min(frameBytes, expected.byteSize() - at);
        MemorySegment frame = arena.allocate(bytes + 64L);
        filler.fill(send, frame.address(), bytes);

        assertThat(frame.asSlice(0, bytes).mismatch(expected.asSlice(at, bytes))).isEqualTo(-1);
        assertThat(frame.asSlice(bytes).toArray(JAVA_BYTE)).containsOnly(0);
      }
    }
    assertThat(send.movedBytes).isEqualTo(expected.byteSize());
  }

  @Test
  void aFrameThatFailsInALaterPieceCountsNoByteAsMoved() {
    long[][] rows = new long[20][1000];
    send.region().bindSource(rows, 0, 20_000, LONG);
    send.prepare();
    rows[19] = new long[1];

    try (Arena arena = Arena.ofConfined()) {
      long frame = arena.allocate(send.totalBytes).address();
      assertThatThrownBy(() -> filler.fill(send, frame, (int) send.totalBytes))
          .isInstanceOf(DatatypeException.class);
    }
    assertThat(send.movedBytes).isZero();
  }
}
