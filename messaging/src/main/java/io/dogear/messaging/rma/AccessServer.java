package io.dogear.messaging.rma;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.messaging.engine.WindowFrame;
import io.dogear.messaging.reduce.BuiltinOperator;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the pieces of accesses at their target, straight out of the channel. A piece takes
 * effect whole while the engine is held, which makes each element's update atomic.
 */
final class AccessServer {
  private final Accumulators accumulators;
  private final BufferRegion region = BufferRegion.forAnyThread();
  private final byte[] current = new byte[Long.BYTES];

  AccessServer(Accumulators accumulators) {
    this.accumulators = accumulators;
  }

  void serve(
      WindowMemory memory,
      WindowLink origin,
      WindowFrame frame,
      @Nullable Object base,
      long payload,
      int bytes) {
    int owedBytes = Verb.of(frame.verb()).fetches() ? frame.length() : 0;
    try {
      // Every piece is checked as the whole access, so an access that sticks out writes nothing.
      if (memory.bind(region, frame)) {
        if (owedBytes > 0) {
          origin.answer(region, frame.offset(), owedBytes);
          owedBytes = 0;
        }
        if (bytes > 0) {
          write(frame, base, payload, bytes);
        }
      } else if (owedBytes > 0 || frame.offset() == 0 || frame.last()) {
        refuse(origin, frame, owedBytes);
      }
    } catch (DatatypeException arenaClosed) {
      refuse(origin, frame, owedBytes);
    }
  }

  private void write(WindowFrame frame, @Nullable Object base, long payload, int bytes) {
    if (frame.verb() == Verb.COMPARE_AND_SWAP.code()) {
      int size = bytes / 2;
      if (holds(base, payload + size, size)) {
        region.unpack(0, base, payload, size);
      }
    } else if (frame.operator() == BuiltinOperator.REPLACE.code()) {
      region.unpack(frame.offset(), base, payload, bytes);
    } else {
      accumulators.combine(frame.operator(), region, frame.offset(), base, payload, bytes);
    }
  }

  private boolean holds(@Nullable Object base, long expected, int size) {
    region.pack(0, current, Memory.BYTES, size);
    for (int i = 0; i < size; i++) {
      if (current[i] != Memory.getByte(base, expected + i)) {
        return false;
      }
    }
    return true;
  }

  private static void refuse(WindowLink origin, WindowFrame frame, int owedBytes) {
    origin.answer(
        new WindowFrame(
            frame.window(),
            Verb.REFUSED.code(),
            frame.verb(),
            frame.displacement(),
            frame.count(),
            frame.type(),
            0,
            owedBytes,
            false));
  }

  /** Lets go of the buffer that was served last, which the program may have given up. */
  void forgetBuffer() {
    region.clear();
  }
}
