package io.dogear.messaging.transport.foreign;

import java.lang.foreign.Arena;

/**
 * Native memory for one frame and for the request that moves it. It lasts as long as the process.
 */
record FrameBuffer(long request, long frame, int capacity) {
  private static final int LINE_BYTES = 64;

  static FrameBuffer allocate(int capacity) {
    long address = Arena.global().allocate((long) LINE_BYTES + capacity, LINE_BYTES).address();
    return new FrameBuffer(address, address + LINE_BYTES, capacity);
  }
}
