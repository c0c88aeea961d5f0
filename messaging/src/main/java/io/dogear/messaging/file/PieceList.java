package io.dogear.messaging.file;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.jdk.ByteCopy;
import io.dogear.datatype.plan.PackPlan;
import io.dogear.datatype.plan.PlanVisitor;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;

/**
 * One rank's pieces of one stripe, in ascending order, as the head of a message to the stripe's
 * aggregator. Equally spaced pieces of one length are a single run.
 *
 * <pre>
 * i64 the sender's next offset in the aggregator's domain | i32 bytes of all pieces | i32 runs
 * runs * (i32 offset in the stripe | i32 length | i32 stride | i32 count)
 * </pre>
 *
 * <p>The numbers are little-endian. In a write, the pieces' bytes follow.
 */
final class PieceList extends PlanVisitor {
  private static final int HEAD_BYTES = 16;
  private static final int OFFSET = 0;
  private static final int LENGTH = 1;
  private static final int STRIDE = 2;
  private static final int COUNT = 3;
  private static final int FIELDS = 4;

  private final long next;
  private int[] runs = new int[4 * FIELDS];
  private int used;
  private int bytes;

  /** An empty list, which a walk fills. */
  PieceList(long next) {
    this.next = next;
  }

  /** Reads the head of a message. */
  PieceList(byte[] message) {
    ByteBuffer in = ByteBuffer.wrap(message).order(LITTLE_ENDIAN);
    next = in.getLong();
    bytes = in.getInt();
    used = in.getInt() * FIELDS;
    runs = new int[used];
    in.asIntBuffer().get(runs);
  }

  void writeTo(byte[] message) {
    ByteBuffer out = ByteBuffer.wrap(message).order(LITTLE_ENDIAN);
    out.putLong(next).putInt(bytes).putInt(used / FIELDS).asIntBuffer().put(runs, 0, used);
  }

  /** The bytes that the list takes in a message. */
  int encodedBytes() {
    return HEAD_BYTES + used * Integer.BYTES;
  }

  /** The bytes in all pieces. */
  int bytes() {
    return bytes;
  }

  /** The sender's next offset in the same domain, or {@link FileDomains#NONE}. */
  long next() {
    return next;
  }

  @Override
  public void run(long at, long length) {
    int last = used - FIELDS;
    if (last >= 0 && runs[last + LENGTH] == length) {
      if (runs[last + COUNT] == 1) {
        runs[last + STRIDE] = (int) at - runs[last + OFFSET];
      }
      if (at == runs[last + OFFSET] + (long) runs[last + COUNT] * runs[last + STRIDE]) {
        runs[last + COUNT]++;
        bytes += (int) length;
        return;
      }
    }
    add(at, length, 0, 1);
  }

  @Override
  public void strided(PackPlan body, long at, long stride, long count) {
    if (body.isRun() && count > 1) {
      add(at, body.size(), stride, count);
    } else {
      super.strided(body, at, stride, count);
    }
  }

  private void add(long at, long length, long stride, long count) {
    if (used == runs.length) {
      runs = Arrays.copyOf(runs, 2 * used);
    }
    runs[used + OFFSET] = (int) at;
    runs[used + LENGTH] = (int) length;
    runs[used + STRIDE] = (int) stride;
    runs[used + COUNT] = (int) count;
    used += FIELDS;
    bytes += (int) (length * count);
  }

  /** The bitwise or of all offsets, lengths and strides, whose lowest bit divides them all. */
  int alignment() {
    int bits = 0;
    for (int run = 0; run < used; run += FIELDS) {
      bits |= runs[run + OFFSET] | runs[run + LENGTH] | runs[run + STRIDE];
    }
    return bits;
  }

  /**
   * Copies the bytes that follow this list in its message to their places in a stripe.
   *
   * @param covered gets a bit for each {@code 1 << shift} bytes of the stripe that are written
   */
  void scatter(byte[] message, long stripe, int stripeBytes, BitSet covered, int shift) {
    Objects.checkFromIndexSize(encodedBytes(), bytes, message.length);
    long source = Memory.BYTES + encodedBytes();
    for (int run = 0; run < used; run += FIELDS) {
      int length = runs[run + LENGTH];
      int stride = runs[run + STRIDE];
      int at = runs[run + OFFSET];
      for (int left = runs[run + COUNT]; left > 0; left--, at += stride, source += length) {
        Objects.checkFromIndexSize(at, length, stripeBytes);
        ByteCopy.bytes(message, source, null, stripe + at, length);
        covered.set(at >> shift, (at + length) >> shift);
      }
    }
  }

  /** Sets a bit for each block of {@code 1 << shift} bytes that holds a part of some piece. */
  void markBlocks(BitSet blocks, int shift) {
    for (int run = 0; run < used; run += FIELDS) {
      int stride = runs[run + STRIDE];
      int count = runs[run + COUNT];
      // No block fits between pieces that are this close, so they count as one.
      int joined = stride <= 1 << shift ? count : 1;
      int length = (joined - 1) * stride + runs[run + LENGTH];
      for (int at = runs[run + OFFSET], left = count; left > 0; left -= joined, at += stride) {
        blocks.set(at >> shift, ((at + length - 1) >> shift) + 1);
      }
    }
  }

  /** Copies what a stripe has of the pieces into a reply, and returns how many bytes that is. */
  int gather(long stripe, int stripeBytes, byte[] reply) {
    Objects.checkFromIndexSize(0, bytes, reply.length);
    int total = 0;
    for (int run = 0; run < used; run += FIELDS) {
      int length = runs[run + LENGTH];
      int stride = runs[run + STRIDE];
      int at = runs[run + OFFSET];
      for (int left = runs[run + COUNT]; left > 0 && at < stripeBytes; left--, at += stride) {
        int some = Math.min(length, stripeBytes - at);
        ByteCopy.bytes(null, stripe + at, reply, Memory.BYTES + total, some);
        total += some;
      }
    }
    return total;
  }
}
