package io.dogear.files.jdk;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.JdkInternals;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A C function that the program has linked through {@code java.lang.foreign}. As with JNI, nothing
 * tells what a function leaves behind in its library, so no later image is exact.
 *
 * @param address 0 if the function is given only at each call
 */
public record Downcall(long address, String place) {
  /** The size of C's {@code Dl_info}, and its words that point to the two names. */
  private static final int DL_INFO_WORDS = 4;

  private static final int LIBRARY_WORD = 0;
  private static final int SYMBOL_WORD = 2;

  /** The reason not to take a checkpoint, with the names of the library and the function. */
  public CheckpointDeclinedException decline() {
    String library = describe(LIBRARY_WORD);
    String symbol = describe(SYMBOL_WORD);
    return new CheckpointDeclinedException(
        ("%s has state that can't be saved: %s calls %s through java.lang.foreign; use a pure Java"
                + " implementation, or declare the program's state")
            .formatted(
                library == null
                    ? "a native library"
                    : "native library '" + Path.of(library).getFileName() + "'",
                place,
                symbol == null ? "it" : "its function '" + symbol + "'"));
  }

  private @Nullable String describe(int word) {
    Linker linker = Linker.nativeLinker();
    MemorySegment dladdr = linker.defaultLookup().find("dladdr").orElse(null);
    if (dladdr == null) {
      return null;
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment info = arena.allocate(ADDRESS, DL_INFO_WORDS);
      JdkInternals.call(
          linker.downcallHandle(dladdr, FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS)),
          MemorySegment.ofAddress(address),
          info);
      MemorySegment text = info.getAtIndex(ADDRESS, word);
      return text.address() == 0 ? null : text.reinterpret(Long.MAX_VALUE).getString(0);
    }
  }
}
