package io.dogear.messaging.engine;

import io.dogear.base.record.Stateful;
import io.dogear.datatype.buffer.BufferRegion;
import org.jspecify.annotations.Nullable;

/**
 * Takes a receive's bytes in place of plain unpacking, so that a reduction can combine them
 * straight out of the channel. It may run on any thread, so it never calls the program's code.
 */
public interface Unpacker extends Stateful {
  /** Takes the next piece. Every piece but a message's last is a multiple of 16 bytes. */
  void unpack(
      BufferRegion target, long packedOffset, @Nullable Object base, long address, long bytes);
}
