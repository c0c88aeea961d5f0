package io.dogear.datatype.buffer;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.jdk.BufferAddresses;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * Locates the commonest kind of data without a {@link BufferRegion}: a predefined type within its
 * own kind of array, or within a plain direct buffer. The caller keeps the buffer reachable.
 */
public final class ContiguousAccess {
  /** The address of data that is of another kind, or does not lie in its buffer. */
  public static final long ELSEWHERE = -1;

  private ContiguousAccess() {}

  /** The address of the first of these items, which may be read and written, or ELSEWHERE. */
  public static long address(@Nullable Object buffer, long originBytes, long count, TypeMap type) {
    long start = Memory.BYTES;
    long capacity = BufferKinds.bytesIfArrayOf(type.predefinedId(), buffer);
    if (capacity < 0) {
      if (type.predefinedId() < 0 || type.holdsObjects()) {
        return ELSEWHERE;
      } else if (buffer instanceof Buffer nio && BufferKinds.isPlainDirect(nio)) {
        start = BufferAddresses.address(nio);
        capacity = (long) nio.capacity() * BufferKinds.ofBuffer(nio).bytes();
      } else {
        return buffer == null && count == 0 ? 0 : ELSEWHERE;
      }
    }
    boolean inside =
        count == (int) count
            && (originBytes | count) >= 0
            && originBytes <= capacity - count * type.size();
    return inside ? start + originBytes : ELSEWHERE;
  }

  /** The base that goes with an {@link #address}. */
  public static @Nullable Object base(@Nullable Object buffer) {
    return buffer instanceof Buffer ? null : buffer;
  }
}
