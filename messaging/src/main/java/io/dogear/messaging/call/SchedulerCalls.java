package io.dogear.messaging.call;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.dogear.base.jdk.Memory;
import io.dogear.messaging.transport.Transport;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * The C library's calls for where a thread runs. A thread is bound to cores only inside {@link
 * #avoid}: a thread that stayed bound would pass that on to every thread that the program starts.
 */
final class SchedulerCalls {
  private static final int MASK_BYTES = 1024;
  private static final Linker LINKER = Linker.nativeLinker();
  private static final MethodHandle CALL =
      LINKER.downcallHandle(FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG));
  private static final MemorySegment GET_CORE = LINKER.defaultLookup().findOrThrow("sched_getcpu");
  private static final MemorySegment GET_MASK =
      LINKER.defaultLookup().findOrThrow("sched_getaffinity");
  private static final MemorySegment SET_MASK =
      LINKER.defaultLookup().findOrThrow("sched_setaffinity");

  private SchedulerCalls() {}

  /** The core that this thread is on. */
  static int current() {
    return call(GET_CORE, 0);
  }

  /**
   * Moves this thread off the other ranks' cores, if it may run elsewhere, and sleeps there for
   * this long. Afterwards the thread may run on any of its cores again.
   */
  static void avoid(Transport others, long sleepNanos) {
    if (Thread.currentThread().isVirtual()) {
      // It could wake on another carrier, and leave this one bound.
      LockSupport.parkNanos(sleepNanos);
      return;
    }
    long allowed = Memory.allocate(2 * MASK_BYTES);
    long free = allowed + MASK_BYTES;
    boolean known = call(GET_MASK, allowed) == 0;
    for (int at = 0; known && at < MASK_BYTES; at += Long.BYTES) {
      long cores = Memory.getLong(allowed + at);
      for (long rest = cores; rest != 0; rest &= rest - 1) {
        if (others.isCoreTaken(Byte.SIZE * at + Long.numberOfTrailingZeros(rest))) {
          cores &= ~Long.lowestOneBit(rest);
        }
      }
      Memory.putLong(free + at, cores);
    }
    boolean bound = known && call(SET_MASK, free) == 0;
    LockSupport.parkNanos(sleepNanos);
    if (bound) {
      call(SET_MASK, allowed);
    }
    Memory.free(allowed);
  }

  private static int call(MemorySegment function, long mask) {
    try {
      return (int) CALL.invokeExact(function, 0L, (long) MASK_BYTES, mask);
    } catch (Throwable t) {
      throw new IllegalStateException("the C library could not be called", t);
    }
  }
}
