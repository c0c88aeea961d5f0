package io.dogear.messaging.reduce;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.datatype.jdk.ByteCopy;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/**
 * Runs a kernel over any buffers, through two typed operand arrays that stay in the first-level
 * cache.
 *
 * <p>C2 does not vectorise a loop over raw memory, or over arrays that may overlap at different
 * offsets. Copying through these arrays costs far less than a scalar loop, and serves every layout.
 */
public final class ReduceBuffers {
  /** A multiple of every operand's size. */
  private static final int CHUNK_BYTES = 6144;

  private final ReduceKernel kernel;
  private final int chunkBytes;
  private final Object left;
  private final Object right;
  private final Object inbox;
  private final long start;
  private final int shift;
  private final boolean arithmetic;

  /** Operand arrays for this kernel, no longer than vectors of this size need. */
  public ReduceBuffers(ReduceKernel kernel, long vectorBytes) {
    this.kernel = kernel;
    chunkBytes = Math.clamp(vectorBytes, kernel.operandBytes(), CHUNK_BYTES);
    Class<?> elementClass = kernel.elementClass();
    int length = Math.ceilDiv(chunkBytes, Memory.elementBytes(elementClass.arrayType()));
    left = Array.newInstance(elementClass, length);
    right = Array.newInstance(elementClass, length);
    inbox = Array.newInstance(elementClass, length);
    start = Memory.arrayStart(elementClass.arrayType());
    shift = Integer.numberOfTrailingZeros(kernel.value().bytes());
    arithmetic = kernel.isArithmetic();
  }

  /** Sets {@code out}, which may be either operand, to {@code a} op {@code b}. */
  public void combine(BufferRegion a, BufferRegion b, BufferRegion out) {
    long bytes = out.packedBytes();
    for (long done = 0; done < bytes; done += chunkBytes) {
      int chunk = (int) Math.min(chunkBytes, bytes - done);
      a.pack(done, left, start, chunk);
      b.pack(done, right, start, chunk);
      kernel.apply(left, right, chunk);
      out.unpack(done, right, start, chunk);
    }
  }

  /**
   * Combines a piece of packed data with the same piece of {@code own}, into {@code out}.
   *
   * @param ownFirst whether {@code own} is the left operand
   */
  public void combine(
      BufferRegion own,
      boolean ownFirst,
      BufferRegion out,
      long packedOffset,
      @Nullable Object base,
      long address,
      long bytes) {
    Object operand = own.base();
    Object result = out.base();
    if (operand != null && result != null && linesUp(own, operand, out, result)) {
      out.unpack(packedOffset, base, address, bytes);
      int from = (int) ((out.address() - start + packedOffset) >> shift);
      ArithmeticOperators.apply(kernel.op(), operand, result, from, from + (int) (bytes >> shift));
      return;
    }
    for (long done = 0; done < bytes; done += chunkBytes) {
      int chunk = (int) Math.min(chunkBytes, bytes - done);
      own.pack(packedOffset + done, ownFirst ? left : right, start, chunk);
      ByteCopy.bytes(base, address + done, ownFirst ? right : left, start, chunk);
      kernel.apply(left, right, chunk);
      out.unpack(packedOffset + done, right, start, chunk);
    }
  }

  /** Whether operands of this size fit the operand arrays whole. */
  public boolean holds(long bytes) {
    return bytes <= chunkBytes;
  }

  /**
   * An array to receive an operand into, from {@link #start}. The inbox is not one of the operand
   * arrays, because other collectives' frames pass through those during a receive.
   */
  public Object inbox() {
    return inbox;
  }

  /** The address of the inbox's first byte. */
  public long start() {
    return start;
  }

  /** Combines the inbox with an operand of this rank's own. All bounds have been checked. */
  public void combineInbox(
      @Nullable Object own,
      long operand,
      boolean ownFirst,
      @Nullable Object out,
      long result,
      int bytes) {
    Object second = ownFirst ? inbox : right;
    ByteCopy.bytes(own, operand, ownFirst ? left : right, start, bytes);
    kernel.apply(ownFirst ? left : inbox, second, bytes);
    ByteCopy.bytes(second, start, out, result, bytes);
  }

  /** Whether both regions start at the same index of typed arrays, and so need no copying. */
  @SuppressWarnings("ReferenceEquality")
  private boolean linesUp(BufferRegion own, Object operand, BufferRegion out, Object result) {
    return arithmetic
        && own.isContiguous()
        && out.isContiguous()
        && operand != result
        && operand.getClass() == left.getClass()
        && result.getClass() == left.getClass()
        && own.address() == out.address()
        && ((out.address() - start) & ((1 << shift) - 1)) == 0;
  }
}
