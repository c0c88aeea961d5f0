package io.dogear.datatype.jdk;

import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import jdk.internal.access.JavaNioAccess;
import jdk.internal.access.SharedSecrets;
import jdk.internal.foreign.AbstractMemorySegmentImpl;
import org.jspecify.annotations.Nullable;
import sun.nio.ch.DirectBuffer;

/**
 * Where the memory of an NIO buffer or a segment lies, as the base and address that {@link
 * io.dogear.base.jdk.Memory} takes.
 */
public final class BufferAddresses {
  private static final JavaNioAccess NIO = SharedSecrets.getJavaNioAccess();

  private BufferAddresses() {}

  public static @Nullable Object base(Buffer buffer) {
    return NIO.getBufferBase(buffer);
  }

  public static @Nullable Object base(MemorySegment segment) {
    return ((AbstractMemorySegmentImpl) segment).unsafeGetBase();
  }

  public static long address(Buffer buffer) {
    return NIO.getBufferAddress(buffer);
  }

  public static long address(MemorySegment segment) {
    return ((AbstractMemorySegmentImpl) segment).unsafeGetOffset();
  }

  /** The segment that a buffer is a view of, if any. */
  public static @Nullable MemorySegment segment(Buffer buffer) {
    return NIO.bufferSegment(buffer);
  }

  /** Whether a direct buffer or an off-heap segment is known to be a view of a mapped file. */
  public static boolean isMapped(@Nullable Object memory) {
    return switch (memory) {
      case MemorySegment segment -> segment.isMapped();
      case Buffer buffer when buffer instanceof DirectBuffer direct ->
          NIO.unmapper(buffer) != null
              || isMapped(segment(buffer))
              || isMapped(direct.attachment());
      case null, default -> false;
    };
  }

  /** How far into the buffer that it was sliced from a direct buffer starts, or else 0. */
  public static long sliceOffsetBytes(Buffer direct) {
    return ((DirectBuffer) direct).attachment() instanceof Buffer whole && whole.isDirect()
        ? address(direct) - address(whole)
        : 0;
  }
}
