package io.dogear.messaging.transport.foreign;

import java.lang.foreign.Arena;

/**
 * Native memory for one frame and for the request that moves it. It lasts as long as the process.
 */
record FrameBuffer(long request, long frame, int capacity) {
  private static final int LINE_BYTES = 64;

  static FrameBuffer allocate(int capacity) {
    return at(Arena.global().allocate(bytesFor(capacity), LINE_BYTES).address(), capacity);
  }

  /** How much memory a buffer takes, in whole cache lines. */
  static long bytesFor(int capacity) {
    return (2L * LINE_BYTES + capacity - 1) & -LINE_BYTES;
  }

  static FrameBuffer at(long address, int capacity) {
    return new FrameBuffer(address, address + LINE_BYTES, capacity);
  }
}
