package io.dogear.store.disk;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.dogear.base.jdk.PosixDescriptors;
import java.io.FileDescriptor;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.locks.LockSupport;

/** The locks that Java has no call for. Both belong to one open file, and not to the process. */
final class KernelLocks {
  private static final int LOCK_EXCLUSIVE_AT_ONCE = 2 | 4;
  private static final int EWOULDBLOCK = 11;
  private static final int F_SETSIG = 10;
  private static final int F_SETLEASE = 1024;
  private static final int F_WRLCK = 1;
  private static final int F_UNLCK = 2;

  /** The kernel tells a lease's holder of a waiting process. This signal is ignored by default. */
  private static final int SIGURG = 23;

  private static final int LEASE_TRIES = 2000;
  private static final long LEASE_PAUSE_NANOS = 100_000;

  private static final MethodHandle FLOCK =
      link(
          "flock",
          FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT),
          Linker.Option.captureCallState("errno"));

  /** Linked only for a file that others append to. */
  private static final class Fcntl {
    static final MethodHandle CALL =
        link(
            "fcntl",
            FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT),
            Linker.Option.firstVariadicArg(2));
  }

  private KernelLocks() {}

  private static MethodHandle link(String name, FunctionDescriptor type, Linker.Option option) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), type, option);
  }

  /**
   * Takes an advisory lock, and returns false if another has it. A disk with no locks gives true.
   */
  static boolean tryLock(FileDescriptor file) {
    StructLayout layout = Linker.Option.captureStateLayout();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment state = arena.allocate(layout);
      return (int) FLOCK.invokeExact(state, PosixDescriptors.numberOf(file), LOCK_EXCLUSIVE_AT_ONCE)
              == 0
          || state.get(JAVA_INT, layout.byteOffset(MemoryLayout.PathElement.groupElement("errno")))
              != EWOULDBLOCK;
    } catch (Throwable e) {
      throw new IllegalStateException("flock could not be called", e);
    }
  }

  /**
   * Tries for a moment to get a write lease, which makes others wait to open the file. Linux grants
   * one only on a local disk, and only while nothing else has the file open.
   */
  static boolean tryLease(FileDescriptor file) {
    boolean harmless = fcntl(file, F_SETSIG, SIGURG);
    for (int tries = 0; harmless && tries < LEASE_TRIES; tries++) {
      if (fcntl(file, F_SETLEASE, F_WRLCK)) {
        return true;
      }
      LockSupport.parkNanos(LEASE_PAUSE_NANOS);
    }
    return false;
  }

  static void releaseLease(FileDescriptor file) {
    fcntl(file, F_SETLEASE, F_UNLCK);
  }

  private static boolean fcntl(FileDescriptor file, int command, int argument) {
    try {
      return (int) Fcntl.CALL.invokeExact(PosixDescriptors.numberOf(file), command, argument) == 0;
    } catch (Throwable e) {
      throw new IllegalStateException("fcntl could not be called", e);
    }
  }
}
