package io.dogear.datatype.jdk;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static jdk.internal.foreign.MemorySessionImpl.GLOBAL_SESSION;

import io.dogear.base.thread.DogearThread;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.atomic.AtomicBoolean;
import jdk.internal.foreign.SegmentFactories;
import org.jspecify.annotations.Nullable;

/**
 * Copies into native memory with the C library. On x86 it can overwrite whole cache lines without
 * fetching them, where the JVM's copy first takes each line from the core that last read it.
 */
public final class LibraryCopy {
  /** A shorter copy gains nothing. */
  public static final int MIN_BYTES = 8 << 10;

  private static final AtomicBoolean LINKING = new AtomicBoolean();
  private static volatile boolean linked;

  private LibraryCopy() {}

  /** Links the call, once, in the background: that takes tens of milliseconds. */
  public static void prepare() {
    if (LINKING.compareAndSet(false, true)) {
      DogearThread.start("link", LibraryCopy::link);
    }
  }

  private static void link() {
    linked = move(null, 0, 0, 0);
  }

  /** Whether the call is linked, so that {@link ByteCopy} uses it. */
  public static boolean isLinked() {
    return linked;
  }

  /** Whether {@link ByteCopy} now uses the call to copy this many bytes into native memory. */
  public static boolean copies(long bytes) {
    return bytes >= MIN_BYTES && linked;
  }

  /**
   * Copies from an array or native memory, unchecked. Returns false, having copied nothing, if the
   * call is not yet linked or the source is a {@code boolean[]}.
   */
  static boolean copy(@Nullable Object from, long source, long target, long bytes) {
    return linked && move(from, source, target, bytes);
  }

  /** Each case has its own call, so that the compiler allocates no segment. */
  private static boolean move(@Nullable Object from, long source, long target, long bytes) {
    try {
      switch (from) {
        case null -> Call.MEMMOVE.invokeExact(target, MemorySegment.ofAddress(source), bytes);
        case byte[] _ ->
            Call.MEMMOVE.invokeExact(
                target,
                (MemorySegment)
                    SegmentFactories.arrayOfByteSegment(from, source, bytes, false, GLOBAL_SESSION),
                bytes);
        case char[] _ ->
            Call.MEMMOVE.invokeExact(
                target,
                (MemorySegment)
                    SegmentFactories.arrayOfCharSegment(from, source, bytes, false, GLOBAL_SESSION),
                bytes);
        case short[] _ ->
            Call.MEMMOVE.invokeExact(
                target,
                (MemorySegment)
                    SegmentFactories.arrayOfShortSegment(
                        from, source, bytes, false, GLOBAL_SESSION),
                bytes);
        case int[] _ ->
            Call.MEMMOVE.invokeExact(
                target,
                (MemorySegment)
                    SegmentFactories.arrayOfIntSegment(from, source, bytes, false, GLOBAL_SESSION),
                bytes);
        case float[] _ ->
            Call.MEMMOVE.invokeExact(
                target,
                (MemorySegment)
                    SegmentFactories.arrayOfFloatSegment(
                        from, source, bytes, false, GLOBAL_SESSION),
                bytes);
        case long[] _ ->
            Call.MEMMOVE.invokeExact(
                target,
                (MemorySegment)
                    SegmentFactories.arrayOfLongSegment(from, source, bytes, false, GLOBAL_SESSION),
                bytes);
        case double[] _ ->
            Call.MEMMOVE.invokeExact(
                target,
                (MemorySegment)
                    SegmentFactories.arrayOfDoubleSegment(
                        from, source, bytes, false, GLOBAL_SESSION),
                bytes);
        default -> {
          return false;
        }
      }
      return true;
    } catch (Throwable t) {
      throw new IllegalStateException("memmove could not be called", t);
    }
  }

  private static final class Call {
    static final MethodHandle MEMMOVE =
        Linker.nativeLinker()
            .downcallHandle(
                Linker.nativeLinker().defaultLookup().findOrThrow("memmove"),
                FunctionDescriptor.ofVoid(JAVA_LONG, ADDRESS, JAVA_LONG),
                Linker.Option.critical(true));
  }
}
