package io.dogear.messaging.engine;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.buffer.BufferRegion;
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

  /**
   * More bytes than this would leave the cache before they were copied on, so they go in pieces.
   */
  private static final int MAX_GATHERED_BYTES = 33 << 10;

  private long longBytes;
  private byte @Nullable [] gathered;

  /** Packs a send's next bytes into native memory. */
  void fill(Send send, long address, int bytes) {
    byte[] stage = bytes < LibraryCopy.MIN_BYTES ? null : stageFor(send.isContiguous(), bytes);
    if (stage == null) {
      send.pack(null, address, bytes);
    } else {
      gather(send.region(), send.movedBytes, stage, address, bytes);
      send.movedBytes += bytes;
    }
  }

  /** Packs a piece of a region into native memory. */
  void fill(BufferRegion region, long packedOffset, long address, int bytes) {
    byte[] stage = bytes < LibraryCopy.MIN_BYTES ? null : stageFor(region.isContiguous(), bytes);
    if (stage == null) {
      region.pack(packedOffset, null, address, bytes);
    } else {
      gather(region, packedOffset, stage, address, bytes);
    }
  }

  private static void gather(
      BufferRegion region, long packedOffset, byte[] stage, long address, int bytes) {
    for (int at = 0; at < bytes; at += stage.length) {
      int piece = Math.min(stage.length, bytes - at);
      region.pack(packedOffset + at, stage, Memory.BYTES, piece);
      ByteCopy.bytes(stage, Memory.BYTES, null, address + at, piece);
    }
  }

  /** The array in which to gather a long payload, or null to pack it straight into its frame. */
  private byte @Nullable [] stageFor(boolean contiguous, int bytes) {
    if (!LibraryCopy.isLinked()) {
      longBytes += bytes;
      if (longBytes >= WORTH_LINKING_BYTES) {
        LibraryCopy.prepare();
      }
      return null;
    } else if (contiguous) {
      return null;
    } else if (gathered == null) {
      gathered = new byte[MAX_GATHERED_BYTES];
    }
    return gathered;
  }
}
