package io.dogear.benchmarks.ordinary;

import java.lang.foreign.Arena;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.List;

/** Chores that allocate memory outside the heap. */
final class MemoryChores {
  private static final int BLOCKS = 1024;

  private MemoryChores() {}

  static List<Chore> all() {
    return List.of(
        Chore.of("direct-buffer", i -> ByteBuffer.allocateDirect(4096).putInt(i).position()),
        Chore.of("arena", _ -> arena()),
        Chore.of("global-arena", _ -> Arena.global().allocate(64).address()).limitedTo(100_000),
        Chore.prepared("unsafe-memory", MemoryChores::unsafeMemory));
  }

  private static long arena() {
    try (Arena arena = Arena.ofConfined()) {
      return arena.allocate(256).address();
    }
  }

  /** Reaches {@code sun.misc.Unsafe} by its name, as libraries do. */
  private static Chore.Step unsafeMemory() throws ReflectiveOperationException {
    Class<?> type = Class.forName("sun.misc.Unsafe");
    Field instance = type.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    Object unsafe = instance.get(null);
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    MethodHandle allocate =
        lookup.bind(unsafe, "allocateMemory", MethodType.methodType(long.class, long.class));
    MethodHandle free =
        lookup.bind(unsafe, "freeMemory", MethodType.methodType(void.class, long.class));
    long[] blocks = new long[BLOCKS];
    return i -> {
      int slot = i * 31 & (BLOCKS - 1);
      try {
        free.invokeExact(blocks[slot]);
        blocks[slot] = (long) allocate.invokeExact(16L + i % 1000);
      } catch (Throwable e) {
        throw new IllegalStateException(e);
      }
      return blocks[slot];
    };
  }
}
