package io.dogear.datatype;

import static io.dogear.datatype.Types.INT;
import static io.dogear.datatype.Types.assertRefused;
import static io.dogear.datatype.Types.source;
import static io.dogear.datatype.Types.target;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.DatatypeException.Problem;
import io.dogear.datatype.RandomTypes.Drawn;
import io.dogear.datatype.buffer.BufferRegion;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PackPropertyTest {
  private static final int MARGIN = 8;

  /** A buffer, and how to read all of its bytes without the code under test. */
  private record Filled(Object buffer, Supplier<byte[]> contents) {}

  private static Filled fill(int kind, byte[] bytes, Arena arena) {
    if (kind == 0) {
      byte[] array = bytes.clone();
      return new Filled(array, () -> array);
    }
    if (kind >= 4) {
      byte[][] rows = new byte[Math.ceilDiv(bytes.length, 3 * kind) * 3][];
      byte[] all = Arrays.copyOf(bytes, rows.length * kind);
      Arrays.setAll(rows, i -> Arrays.copyOfRange(all, i * kind, (i + 1) * kind));
      byte[][][] planes = new byte[rows.length / 3][][];
      Arrays.setAll(planes, i -> Arrays.copyOfRange(rows, 3 * i, 3 * i + 3));
      return new Filled(
          kind % 2 == 0 ? rows : planes,
          () -> {
            ByteBuffer flat = ByteBuffer.wrap(all);
            Arrays.stream(rows).forEach(flat::put);
            return Arrays.copyOf(all, bytes.length);
          });
    }
    MemorySegment memory =
        kind == 1
            ? MemorySegment.ofArray(new byte[bytes.length + 3])
            : arena.allocate(bytes.length + 3);
    MemorySegment slice = memory.asSlice(3).copyFrom(MemorySegment.ofArray(bytes));
    return new Filled(
        kind == 3 ? slice : slice.asByteBuffer().position(1).limit(2),
        () -> slice.toArray(ValueLayout.JAVA_BYTE));
  }

  /** Cuts anywhere, inside primitives too. */
  private static List<int[]> pieces(int total, Random random) {
    List<int[]> pieces = new ArrayList<>();
    for (int from = 0; from < total; ) {
      int length =
          1 + random.nextInt(random.nextBoolean() ? total - from : Math.min(9, total - from));
      pieces.add(new int[] {from, length});
      from += length;
    }
    return pieces;
  }

  /** Whether packing and unpacking by one type do what another's model says. */
  private static boolean agrees(TypeMap type, Model model, Random random, Arena arena) {
    int count = random.nextInt(4);
    long[] places = model.bytes(count);
    int origin = MARGIN - (int) Arrays.stream(places).min().orElse(0);
    byte[] before = new byte[origin + (int) Arrays.stream(places).max().orElse(0) + MARGIN];
    random.nextBytes(before);
    byte[] incoming = new byte[places.length];
    random.nextBytes(incoming);
    byte[] expectedPacked = new byte[places.length + 2 * MARGIN];
    byte[] expectedAfter = before.clone();
    for (int i = 0; i < places.length; i++) {
      expectedPacked[MARGIN + i] = before[origin + (int) places[i]];
      expectedAfter[origin + (int) places[i]] = incoming[i];
    }

    Filled filled =
        fill(random.nextBoolean() ? random.nextInt(4) : random.nextInt(4, 70), before, arena);
    BufferRegion region = target(filled.buffer, origin, count, type);
    byte[] outgoing = new byte[expectedPacked.length];
    List<int[]> shuffled = pieces(places.length, random);
    Collections.shuffle(shuffled, random);
    for (int[] piece : shuffled) {
      region.pack(piece[0], outgoing, Memory.BYTES + MARGIN + piece[0], piece[1]);
    }
    for (int[] piece : pieces(places.length, random)) {
      region.unpack(piece[0], incoming, Memory.BYTES + piece[0], piece[1]);
    }
    return Arrays.equals(outgoing, expectedPacked)
        && Arrays.equals(filled.contents.get(), expectedAfter);
  }

  @Test
  void anyPieceOfAnyTypeMovesAsInTheModelAndNothingElseIsWritten() {
    for (int seed = 0; seed < 2 * RandomTypes.CASES; seed++) {
      var types = new RandomTypes(seed, RandomTypes.MIXED);
      Drawn drawn = types.draw();
      try (Arena arena = Arena.ofConfined()) {
        assertThat(agrees(drawn.type(), drawn.model(), types.random, arena))
            .as("seed %d: %s", seed, drawn.type())
            .isTrue();
      }
    }
  }

  @Test
  void theCheckFindsAStrideThatIsOffByOne() {
    Model model =
        Model.empty().add(0, 1, Model.of(Primitive.INT)).add(8, 1, Model.of(Primitive.INT));
    TypeMap planted = TypeMap.hvector(2, 1, 7, INT);
    var random = new Random(1);
    assertThat(IntStream.range(0, 10).allMatch(_ -> agrees(planted, model, random, Arena.ofAuto())))
        .isFalse();
  }

  @Test
  void aBufferFitsExactlyWhenEveryByteOfTheModelDoes() {
    for (int seed = 0; seed < RandomTypes.CASES; seed++) {
      Drawn drawn = new RandomTypes(seed, RandomTypes.MIXED).draw();
      var places = Arrays.stream(drawn.model().bytes(3)).summaryStatistics();
      if (places.getCount() > 0) {
        long origin = -places.getMin();
        byte[] exact = new byte[(int) (origin + places.getMax() + 1)];
        assertThat(source(exact, origin, 3, drawn.type()).packedBytes())
            .isEqualTo(places.getCount());
        assertRefused(
            Problem.BUFFER, "too small", () -> source(exact, origin - 1, 3, drawn.type()));
        assertRefused(
            Problem.BUFFER, "too small", () -> source(exact, origin + 1, 3, drawn.type()));
      }
    }
  }
}
