package io.dogear.datatype.jdk;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.jdk.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LibraryCopyTest {
  private static final int SIZE = 3 * LibraryCopy.MIN_BYTES;

  @BeforeAll
  @Timeout(60)
  static void link() throws InterruptedException {
    LibraryCopy.prepare();
    while (!LibraryCopy.isLinked()) {
      Thread.sleep(1);
    }
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        byte.class,
        char.class,
        short.class,
        int.class,
        float.class,
        long.class,
        double.class,
        boolean.class
      })
  void copiesJustTheAskedBytesOfAnArray(Class<?> element) {
    Object array = Array.newInstance(element, SIZE);
    copiesJustTheAskedBytes(array, Memory.arrayStart(array.getClass()));
  }

  @Test
  void copiesJustTheAskedBytesOfNativeMemory() {
    try (Arena arena = Arena.ofConfined()) {
      copiesJustTheAskedBytes(null, arena.allocate(SIZE).address());
    }
  }

  private static void copiesJustTheAskedBytes(Object base, long address) {
    Random random = new Random(1);
    byte[] data = new byte[SIZE];
    for (int i = 0; i < SIZE; i++) {
      data[i] = (byte) (base instanceof boolean[] ? random.nextInt(2) : random.nextInt());
      Memory.copy(data, Memory.BYTES + i, base, address + i, 1);
    }
    for (int round = 0; round < 20; round++) {
      int bytes = random.nextInt(LibraryCopy.MIN_BYTES, SIZE);
      int from = random.nextInt(SIZE - bytes + 1);
      int to = random.nextInt(SIZE - bytes + 1);
      byte[] expected = new byte[SIZE];
      System.arraycopy(data, from, expected, to, bytes);
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment target = arena.allocate(SIZE);
        ByteCopy.bytes(base, address + from, null, target.address() + to, bytes);
        assertThat(target.toArray(JAVA_BYTE)).isEqualTo(expected);
      }
    }
  }
}
