package io.dogear.recovery.rank;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.dogear.base.jdk.SystemCalls;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * A timer of the kernel's that sends this process SIGKILL. It runs on while the process is stopped
 * or the host is suspended. If the kernel gives no timer, the methods do nothing. One thread calls
 * at a time.
 */
final class KillTimer {
  private static final boolean X86 = System.getProperty("os.arch").equals("amd64");
  private static final long TIMER_CREATE = X86 ? 222 : 107;
  private static final long TIMER_SETTIME = X86 ? 223 : 110;
  private static final long CLOCK_BOOTTIME = 7;
  private static final int SIGKILL = 9;
  private static final long SECOND = 1_000_000_000;

  /** A {@code struct sigevent} at first, and then a {@code struct itimerspec}. */
  private final MemorySegment argument = Arena.ofAuto().allocate(JAVA_LONG, 9);

  private final int id;

  KillTimer() {
    argument.set(JAVA_INT, 8, SIGKILL);
    long address = argument.address();
    boolean made = SystemCalls.call(TIMER_CREATE, CLOCK_BOOTTIME, address, address + 64, 0) == 0;
    id = made ? argument.get(JAVA_INT, 64) : -1;
    argument.fill((byte) 0);
  }

  /** Has the timer fire after this long, in place of any earlier setting. */
  void start(long nanos) {
    argument.setAtIndex(JAVA_LONG, 2, nanos / SECOND);
    argument.setAtIndex(JAVA_LONG, 3, nanos % SECOND);
    var _ = SystemCalls.call(TIMER_SETTIME, id, 0, argument.address(), 0);
  }

  void stop() {
    start(0);
  }
}
