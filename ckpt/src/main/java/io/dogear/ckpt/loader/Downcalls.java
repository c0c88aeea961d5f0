package io.dogear.ckpt.loader;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.dogear.ckpt.Declined;
import io.dogear.ckpt.jvm.Internals;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the methods with which a program calls C through {@code java.lang.foreign}. As with
 * JNI, nothing tells what a function leaves behind in its library, so no later image is exact.
 */
public final class Downcalls {
  /** The end of the descriptors of both {@code downcallHandle} methods. */
  static final String LINKING =
      "Ljava/lang/foreign/FunctionDescriptor;[Ljava/lang/foreign/Linker$Option;)"
          + "Ljava/lang/invoke/MethodHandle;";

  /** The size of C's {@code Dl_info}, whose first word points to the library's path. */
  private static final int DL_INFO_WORDS = 4;

  private record Link(long address, StackTraceElement place) {}

  private static final Map<Long, String> SYMBOLS = new ConcurrentHashMap<>();
  private static final AtomicReference<@Nullable Link> FIRST = new AtomicReference<>();

  private Downcalls() {}

  /** As {@link SymbolLookup#find}. */
  public static Optional<MemorySegment> find(SymbolLookup lookup, String name) {
    Optional<MemorySegment> symbol = lookup.find(name);
    symbol.ifPresent(found -> SYMBOLS.put(found.address(), name));
    return symbol;
  }

  /** As {@link SymbolLookup#findOrThrow}. */
  public static MemorySegment findOrThrow(SymbolLookup lookup, String name) {
    MemorySegment symbol = lookup.findOrThrow(name);
    SYMBOLS.put(symbol.address(), name);
    return symbol;
  }

  /** As the method of {@link Linker} that is given the function. */
  public static MethodHandle downcallHandle(
      Linker linker, MemorySegment function, FunctionDescriptor type, Linker.Option... options) {
    return noted(linker.downcallHandle(function, type, options), function.address());
  }

  /** As the method of {@link Linker} whose handle is given the function at each call. */
  public static MethodHandle downcallHandle(
      Linker linker, FunctionDescriptor type, Linker.Option... options) {
    return noted(linker.downcallHandle(type, options), 0);
  }

  private static MethodHandle noted(MethodHandle handle, long address) {
    // Frames 0 and 1 are this class's.
    FIRST.compareAndSet(null, new Link(address, new Throwable().getStackTrace()[2]));
    return handle;
  }

  /** Declines if the program has linked a C function. */
  public static void declineIfLinked() {
    Link link = FIRST.get();
    if (link == null) {
      return;
    }
    long address =
        link.address() != 0 ? link.address() : SYMBOLS.keySet().stream().findAny().orElse(0L);
    String library = libraryOf(address);
    String symbol = SYMBOLS.get(address);
    throw new Declined(
        ("%s has state that can't be saved: %s calls %s through java.lang.foreign; use a pure Java"
                + " implementation, or declare the program's state")
            .formatted(
                library == null ? "a native library" : "native library '" + library + "'",
                link.place(),
                symbol == null ? "it" : "its function '" + symbol + "'"));
  }

  private static @Nullable String libraryOf(long address) {
    Linker linker = Linker.nativeLinker();
    MemorySegment dladdr = linker.defaultLookup().find("dladdr").orElse(null);
    if (dladdr == null) {
      return null;
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment info = arena.allocate(ADDRESS, DL_INFO_WORDS);
      Internals.call(
          linker.downcallHandle(dladdr, FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS)),
          MemorySegment.ofAddress(address),
          info);
      MemorySegment path = info.get(ADDRESS, 0);
      return path.address() == 0
          ? null
          : String.valueOf(Path.of(path.reinterpret(Long.MAX_VALUE).getString(0)).getFileName());
    }
  }
}
