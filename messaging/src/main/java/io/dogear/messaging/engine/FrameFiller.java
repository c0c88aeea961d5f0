package io.dogear.messaging.engine;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.jdk.ByteCopy;
import io.dogear.datatype.jdk.LibraryCopy;
import org.jspecify.annotations.Nullable;

/**
 * Packs payloads into a rank's frames. A frame's memory was last read by another rank's core, so
 * one long copy fills it several times sooner than many short stores.
 */
final class FrameFiller {
  /** A job that sends less than this in long frames does not earn back the linking of that copy. */
  private static final long WORTH_LINKING_BYTES = 16 << 20;

  /** Past this, gathered bytes would leave the cache before they were copied on. */
  private static final int MAX_GATHERED_BYTES = 33 << 10;

  private long longBytes;
  private byte @Nullable [] gathered;

  /** Packs a send's next bytes into native memory. */
  void fill(Send send, long address, int bytes) {
    if (bytes < LibraryCopy.MIN_BYTES) {
      send.pack(null, address, bytes);
    } else if (!LibraryCopy.isLinked()) {
      send.pack(null, address, bytes);
      longBytes += bytes;
      if (longBytes >= WORTH_LINKING_BYTES) {
        LibraryCopy.prepare();
      }
    } else if (send.isContiguous() || bytes > MAX_GATHERED_BYTES) {
      send.pack(null, address, bytes);
    } else {
      if (gathered == null) {
        gathered = new byte[MAX_GATHERED_BYTES];
      }
      send.pack(gathered, Memory.BYTES, bytes);
      ByteCopy.bytes(gathered, Memory.BYTES, null, address, bytes);
    }
  }
}
