package io.dogear.files.jdk;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.dogear.base.jdk.JdkInternals;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** The functions of the C library that the JDK has no method for. They are linked on first use. */
public final class CLibrary {
  private static final long PROT_READ_WRITE = 3;

  /** Private, anonymous, and at the given address only if nothing is there. */
  private static final long MAP_FLAGS = 0x2 | 0x20 | 0x100000;

  private static final long MADV_DONTNEED = 4;
  private static final int DL_INFO_WORDS = 4;

  /** Takes arguments in registers, where a function ignores those that it has no use for. */
  @SuppressWarnings("restricted")
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

  private CLibrary() {}

  /** The file of the loaded library that an address lies in, or null. */
  @SuppressWarnings("restricted")
  public static @Nullable String libraryAt(long address) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment info = arena.allocate(JAVA_LONG, DL_INFO_WORDS);
      boolean found = (int) call("dladdr", address, info.address(), 0, 0, 0) != 0;
      MemorySegment name = MemorySegment.ofAddress(info.get(JAVA_LONG, 0));
      return found && name.address() != 0 ? name.reinterpret(Long.MAX_VALUE).getString(0) : null;
    }
  }

  /** Maps new pages at exactly this address, or returns false. */
  static boolean mapAt(long address, long bytes) {
    long result = call("mmap", address, bytes, PROT_READ_WRITE, MAP_FLAGS, -1);
    if (result != address && result != -1) {
      // A kernel before 4.17 takes the address as a hint.
      var _ = call("munmap", result, bytes, 0, 0, 0);
    }
    return result == address;
  }

  /** Gives the memory behind whole pages back to the system. The pages stay mapped. */
  static void discard(long address, long bytes) {
    var _ = call("madvise", address, bytes, MADV_DONTNEED, 0, 0);
  }

  private static long call(
      String name, long first, long second, long third, long fourth, long fifth) {
    MemorySegment function = Linker.nativeLinker().defaultLookup().findOrThrow(name);
    try {
      return (long) CALL.invokeExact(function, first, second, third, fourth, fifth, 0L);
    } catch (Throwable e) {
      throw JdkInternals.rethrow(e);
    }
  }
}
