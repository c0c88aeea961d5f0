package io.dogear.datatype.buffer;

import static io.dogear.datatype.Types.BYTE;
import static io.dogear.datatype.Types.DOUBLE;
import static io.dogear.datatype.Types.FLOAT;
import static io.dogear.datatype.Types.INT;
import static io.dogear.datatype.Types.OBJECT;
import static io.dogear.datatype.Types.PADDED;
import static io.dogear.datatype.Types.assertRefused;
import static io.dogear.datatype.Types.packed;
import static io.dogear.datatype.Types.source;
import static io.dogear.datatype.Types.target;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.dogear.base.jdk.Memory;
import io.dogear.datatype.DatatypeException.Problem;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BufferRegionTest {
  private static final TypeMap BOOLEAN = TypeMap.of(Primitive.BOOLEAN);

  private static double[][] matrix(int rows, int columns) {
    double[][] matrix = new double[rows][columns];
    for (int i = 0; i < rows * columns; i++) {
      matrix[i / columns][i % columns] = i;
    }
    return matrix;
  }

  @Test
  void everyKindOfPrimitiveArrayTakesItsOwnType() {
    Map<Primitive, Object> arrays =
        Map.of(
            Primitive.BYTE, new byte[] {1, 2},
            Primitive.CHAR, new char[] {1, 2},
            Primitive.SHORT, new short[] {1, 2},
            Primitive.INT, new int[] {1, 2},
            Primitive.LONG, new long[] {1, 2},
            Primitive.FLOAT, new float[] {1, 2},
            Primitive.DOUBLE, new double[] {1, 2},
            Primitive.BOOLEAN, new boolean[] {false, true});
    arrays.forEach(
        (primitive, array) -> {
          TypeMap type = TypeMap.of(primitive);
          long second = BufferRegion.originOf(array, 1, type);
          assertThat(type.values(packed(source(array, second, 1, type)), 9))
              .containsExactly(Array.get(array, 1));
          assertRefused(Problem.BUFFER, "too small", () -> source(array, second, 2, type));
          assertRefused(Problem.BUFFER, "too small", () -> source(array, -second, 1, type));
        });
  }

  @Test
  void aTypeReachesBackFromASliceAsFarAsItsParentGoes() {
    TypeMap backwards = TypeMap.vector(3, 1, -1, INT);
    IntBuffer direct = ByteBuffer.allocateDirect(16).order(ByteOrder.nativeOrder()).asIntBuffer();
    for (IntBuffer whole : List.of(direct, IntBuffer.allocate(4))) {
      whole.put(new int[] {1, 2, 3, 4});
      int[] picked = new int[3];
      BufferRegion to = new BufferRegion();
      to.bindTarget(picked, 0, 3, INT);
      BufferRegion.copy(source(whole.slice(2, 2), 0, 1, backwards), to);
      assertThat(picked).containsExactly(3, 2, 1);
      assertRefused(Problem.BUFFER, "too small", () -> source(whole.slice(1, 2), 0, 1, backwards));
      assertRefused(Problem.BUFFER, "too small", () -> source(whole.slice(2, 2), -4, 1, INT));
    }
  }

  @Test
  void aBufferThatCannotHoldTheTypeIsRefused() {
    assertRefused(
        Problem.TYPE,
        "(double[4]) holds DOUBLE",
        () -> BufferRegion.requireOwnPrimitive(new double[4], INT));
    assertRefused(Problem.TYPE, "holds BOOLEAN", () -> source(new boolean[4], 0, 1, INT));
    assertRefused(Problem.TYPE, "holds INT", () -> source(new int[9][9], 0, 1, PADDED));
    assertRefused(Problem.BUFFER, "too small", () -> source(IntBuffer.allocate(4), 0, 5, FLOAT));
    assertRefused(Problem.BUFFER, "is not an array", () -> source("text", 0, 1, INT));
    assertRefused(Problem.BUFFER, "row of primitives", () -> source(new String[1], 0, 1, INT));
    assertRefused(
        Problem.BUFFER,
        "wraps text",
        () -> source(CharBuffer.wrap("a"), 0, 1, TypeMap.of(Primitive.CHAR)));
  }

  @Test
  void onlyAnEmptyRegionNeedsNoBuffer() {
    assertThat(target(null, 0, 0, INT).packedBytes()).isZero();
    assertRefused(Problem.BUFFER, "null buffer", () -> target(null, 0, 1, INT));
    assertRefused(Problem.COUNT, "negative", () -> target(new int[1], 0, -1, INT));
    assertRefused(Problem.COUNT, "64 bits", () -> target(new int[1], 0, 1L << 62, INT));
  }

  @Test
  void aRefusedBindingLeavesTheRegionEmpty() {
    BufferRegion region = target(new int[4], 0, 4, INT);
    assertRefused(Problem.BUFFER, "too small", () -> region.bindTarget(new int[1], 0, 4, INT));
    assertRefused(
        Problem.TRUNCATE, "truncated", () -> region.unpack(0, new byte[4], Memory.BYTES, 4));
  }

  @Test
  void nothingOfOneBindingLastsIntoTheNext() {
    List<Consumer<BufferRegion>> earlier =
        List.of(
            region -> region.bindSource(new boolean[1], 0, 1, BOOLEAN),
            region -> region.bindTarget(new boolean[1][1], 0, 1, BOOLEAN),
            region -> region.bindTarget(new String[2], 1, 1, OBJECT),
            region -> region.bindTarget(null, 0, 0, OBJECT),
            region -> {
              try (Arena arena = Arena.ofConfined()) {
                region.bindTarget(arena.allocate(1), 0, 1, BYTE);
              }
            });
    for (Consumer<BufferRegion> binding : earlier) {
      var region = new BufferRegion();
      binding.accept(region);
      byte[] bytes = new byte[3];
      region.bindTarget(bytes, 0, 1, TypeMap.vector(2, 1, 2, BYTE));
      region.unpack(0, new byte[] {5, 6}, Memory.BYTES, 2);
      assertThat(bytes).containsExactly(5, 0, 6);
    }
  }

  @Test
  void readOnlyMemoryIsOnlyRead() {
    ByteBuffer bytes = ByteBuffer.wrap(new byte[] {7}).asReadOnlyBuffer();
    BufferRegion region = source(bytes, 0, 1, BYTE);
    assertThat(packed(region)).containsExactly(7);
    assertRefused(Problem.BUFFER, "as a send buffer", () -> BufferRegion.copy(region, region));
    assertRefused(Problem.BUFFER, "read-only", () -> target(bytes, 0, 1, BYTE));
    assertRefused(
        Problem.BUFFER, "read-only", () -> target(MemorySegment.ofBuffer(bytes), 0, 1, BYTE));
  }

  @Test
  void typedBuffersAndTheirSlicesStartAtTheirOwnIndexZero() {
    DoubleBuffer direct =
        ByteBuffer.allocateDirect(32).order(ByteOrder.nativeOrder()).asDoubleBuffer();
    DoubleBuffer heap = DoubleBuffer.wrap(new double[] {1, 2, 3, 4});
    BufferRegion.copy(
        source(heap.slice(1, 3), 8, 2, DOUBLE), target(direct.slice(1, 3), 0, 3, DOUBLE));
    assertThat(direct).isEqualTo(DoubleBuffer.wrap(new double[] {0, 3, 4, 0}));
  }

  @Test
  void aTruncatedCopyWritesNothing() {
    int[] small = new int[2];
    BufferRegion three = source(new int[] {1, 2, 3}, 0, 3, INT);
    assertRefused(
        Problem.TRUNCATE, "12 bytes", () -> BufferRegion.copy(three, target(small, 0, 2, INT)));
    assertThat(small).containsOnly(0);
  }

  @Test
  void booleansReceiveOnlyZeroOrOne() {
    boolean[] flat = new boolean[3];
    boolean[][] nested = new boolean[3][1];
    for (Object buffer : List.of(flat, nested)) {
      BufferRegion.copy(
          source(new byte[] {2, 0, -1}, 0, 3, BOOLEAN), target(buffer, 0, 3, BOOLEAN));
      assertThat(packed(source(buffer, 0, 3, BOOLEAN))).containsExactly(1, 0, 1);
    }
  }

  @Test
  void aMatrixIsTransposedByResizedColumns() {
    TypeMap column = TypeMap.resized(TypeMap.vector(70, 1, 90, DOUBLE), 0, 8);
    double[][] transposed = new double[90][70];
    BufferRegion.copy(source(matrix(70, 90), 0, 90, column), target(transposed, 0, 6300, DOUBLE));
    for (int i = 0; i < 90; i++) {
      int first = i;
      assertThat(transposed[i])
          .isEqualTo(IntStream.range(0, 70).mapToDouble(j -> first + 90 * j).toArray());
    }
  }

  @Test
  void aColumnOfAMatrixIsReadInEitherDirection() {
    double[] column = new double[6];
    BufferRegion target = target(column, 0, 6, DOUBLE);
    BufferRegion.copy(source(matrix(6, 4), 8, 1, TypeMap.vector(3, 2, 8, DOUBLE)), target);
    assertThat(column).containsExactly(1, 2, 9, 10, 17, 18);
    BufferRegion.copy(source(matrix(6, 4), 88, 1, TypeMap.vector(3, 2, -4, DOUBLE)), target);
    assertThat(column).containsExactly(11, 12, 7, 8, 3, 4);
  }

  @Test
  void offsetsInAMatrixCountElementsOrForObjectsRows() {
    assertThat(BufferRegion.originOf(new double[2][2][2], 3, DOUBLE)).isEqualTo(24);
    assertThat(BufferRegion.originOf(new double[4][2], 3, OBJECT)).isEqualTo(3);
  }

  @Test
  void aRaggedMatrixIsRefusedWhenBound() {
    assertRefused(
        Problem.BUFFER,
        "row [1] is a int[] of length 1, but the first has length 2",
        () -> source(new int[][] {{1, 2}, {3}, {4, 5}}, 0, 1, INT));
    double[][] large = matrix(1_000, 4);
    large[500] = null;
    assertRefused(Problem.BUFFER, "row [500] is null", () -> source(large, 500 * 32, 1, DOUBLE));
    int[][][] cube = new int[2][2][2];
    cube[1] = new int[3][2];
    assertRefused(Problem.BUFFER, "row [1] is", () -> source(cube, 0, 8, INT));
  }

  @Test
  void aRowThatIsReplacedAfterBindingIsCheckedAgain() {
    double[][] matrix = matrix(3, 4);
    BufferRegion region = target(matrix, 0, 12, DOUBLE);
    matrix[1] = new double[1];
    assertRefused(Problem.BUFFER, "ragged", () -> region.unpack(0, new byte[96], Memory.BYTES, 96));
  }

  @Test
  void offsetsPast2GiBReachTheRightBytes() {
    // Every row is the same array, so this is 4 GiB only in its addresses.
    byte[][] rows = new byte[1 << 12][];
    Arrays.fill(rows, new byte[1 << 20]);
    rows[4_000] = new byte[1 << 20];
    rows[4_000][5] = 42;
    BufferRegion region = source(rows, 0, 1, TypeMap.vector(1L << 30, 3, 4, BYTE));
    byte[] piece = new byte[3];
    region.pack((4_000L << 18) * 3 + 3, piece, Memory.BYTES, 3);
    assertThat(region.packedBytes()).isEqualTo(3L << 30);
    assertThat(piece).containsExactly(0, 42, 0);
  }

  @Test
  void bindingAndMovingAllocateNothing() {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Object[] buffers = {new double[8], new double[4][2], ByteBuffer.allocateDirect(64)};
    TypeMap[] types = {DOUBLE, TypeMap.vector(2, 1, 2, DOUBLE)};
    var region = new BufferRegion();
    byte[] bytes = new byte[32];
    long least = Long.MAX_VALUE;
    // The least of several rounds leaves out what is made once.
    for (int round = 0; round < 5; round++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < 600; i++) {
        region.bindTarget(buffers[i % 3], 0, 2, types[i % 2]);
        region.pack(0, bytes, Memory.BYTES, 16);
        region.unpack(0, bytes, Memory.BYTES, 16);
      }
      least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
    }
    assertThat(least).isZero();
  }
}
