package io.dogear.store;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;

/** Linux's {@code madvise}. Linking it takes a while, so only large checkpoints load this class. */
final class PageAdvice {
  private static final int MADV_DONTNEED = 4;
  private static final int MADV_FREE = 8;
  private static final int MADV_HUGEPAGE = 14;
  private static final MethodHandle MADVISE =
      Linker.nativeLinker()
          .downcallHandle(
              Linker.nativeLinker().defaultLookup().findOrThrow("madvise"),
              FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT));

  private PageAdvice() {}

  /** Asks for huge pages, which are several times quicker to touch for the first time. */
  static void preferHugePages(long address, long bytes) {
    advise(address, bytes, MADV_HUGEPAGE);
  }

  /** Lets the kernel take these pages whenever it is short, until they are next written. */
  static boolean lend(long address, long bytes) {
    return advise(address, bytes, MADV_FREE);
  }

  /** Gives these pages back at once. */
  static void drop(long address, long bytes) {
    advise(address, bytes, MADV_DONTNEED);
  }

  private static boolean advise(long address, long bytes, int advice) {
    try {
      return (int) MADVISE.invokeExact(address, bytes, advice) == 0;
    } catch (Throwable e) {
      throw new IllegalStateException("madvise could not be called", e);
    }
  }
}
