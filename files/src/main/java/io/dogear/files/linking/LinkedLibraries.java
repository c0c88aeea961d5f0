package io.dogear.files.linking;

import io.dogear.files.jdk.CLibrary;
import io.dogear.files.jdk.LinkObserver;
import io.dogear.store.disk.LocalFiles;
import io.dogear.store.disk.ReadableFile;
import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The native libraries that the program has loaded, the symbols that it has found in them, and the
 * functions that it has linked. Nothing shows what a function leaves behind in its library, so an
 * image is exact only if all of these are {@linkplain StatelessLibraries stateless}.
 */
public final class LinkedLibraries implements LinkObserver {
  /**
   * A library to load again.
   *
   * @param name a path, or a name for the dynamic linker to search for
   * @param caller the class that loaded a JNI library; null for a library that was only opened
   * @param contents the file, if the program has unpacked it and it may be gone at a restart
   */
  public record NativeLibrary(
      String name, @Nullable Class<?> caller, @Nullable ByteBuffer contents) {}

  /** A symbol, and the library in which it was looked up. The default library has no name. */
  public record Symbol(String library, String name) {}

  /** What makes a downcall handle again. The function is null if each call gives it. */
  public record Downcall(
      @Nullable MemorySegment function,
      FunctionDescriptor descriptor,
      List<Linker.Option> options) {}

  /** Hears of a library's file. */
  public interface Unpacking {
    /** Whether the program has written the file, which a restart then no longer needs. */
    boolean takeOver(Path file);
  }

  private final StatelessLibraries stateless = new StatelessLibraries();
  private final Unpacking unpacking;

  /** In the order of loading, by the JDK's handle, or by the name for a JNI library. */
  private final Map<Object, NativeLibrary> libraries = new LinkedHashMap<>();

  private final Map<String, String> jniPlaces = new HashMap<>();
  private final Map<Long, Symbol> symbols = new HashMap<>();
  private final Map<Long, String> linkPlaces = new LinkedHashMap<>();
  private final Map<MethodHandle, Downcall> downcalls = new WeakHashMap<>();
  private final Map<String, Long> checksums = new HashMap<>();

  /** Where the program made a handle through which it can call any symbol that it finds. */
  private @Nullable String unboundPlace;

  public LinkedLibraries(Unpacking unpacking) {
    this.unpacking = unpacking;
  }

  public StatelessLibraries stateless() {
    return stateless;
  }

  @Override
  public void loaded(String file, Class<?> caller, String place) throws IOException {
    NativeLibrary library = new NativeLibrary(file, caller, contentsIfUnpacked(file));
    synchronized (this) {
      libraries.putIfAbsent(file, library);
      jniPlaces.putIfAbsent(file, place);
    }
  }

  @Override
  public void opened(String library, Object handle) throws IOException {
    NativeLibrary opened = new NativeLibrary(library, null, contentsIfUnpacked(library));
    synchronized (this) {
      libraries.put(handle, opened);
    }
  }

  /** Notes a library that a restore has loaded, and that stays loaded. */
  public synchronized void reloaded(NativeLibrary library) {
    libraries.put(library.caller != null ? library.name : new Object(), library);
  }

  /** A mapping outlives the file's name, which many libraries delete at once. */
  private @Nullable ByteBuffer contentsIfUnpacked(String library) throws IOException {
    synchronized (this) {
      for (NativeLibrary earlier : libraries.values()) {
        if (earlier.name.equals(library)) {
          return earlier.contents;
        }
      }
    }
    if (!library.startsWith("/") || !unpacking.takeOver(Path.of(library))) {
      return null;
    }
    try (FileChannel file = FileChannel.open(Path.of(library))) {
      return file.map(FileChannel.MapMode.READ_ONLY, 0, file.size());
    }
  }

  @Override
  public synchronized void closing(Object handle) {
    libraries.remove(handle);
  }

  @Override
  public synchronized void found(String library, String symbol, long address) {
    symbols.put(address, new Symbol(library, symbol));
  }

  @Override
  public synchronized void linked(
      MethodHandle handle,
      @Nullable MemorySegment function,
      FunctionDescriptor descriptor,
      Linker.Option[] options,
      String place) {
    downcalls.put(handle, new Downcall(function, descriptor, List.of(options)));
    if (function != null) {
      linkPlaces.putIfAbsent(function.address(), place);
    } else if (unboundPlace == null) {
      unboundPlace = place;
    }
  }

  public synchronized @Nullable Symbol symbolAt(long address) {
    return symbols.get(address);
  }

  public synchronized @Nullable Downcall downcallOf(MethodHandle handle) {
    return downcalls.get(handle);
  }

  /** The libraries that are loaded now, each once, in the order of loading. */
  public synchronized List<NativeLibrary> libraries() {
    Set<List<Object>> seen = new HashSet<>();
    return libraries.values().stream()
        .filter(library -> seen.add(List.of(library.name, library.caller == null)))
        .toList();
  }

  /**
   * The checksum of a library that is part of the program, or 0 for a library of the system's,
   * which may be updated as the JDK may.
   */
  public synchronized long checksumOf(String library) throws IOException {
    Long checksum = checksums.get(library);
    if (checksum == null) {
      checksum = 0L;
      if (library.contains("/") && !StatelessLibraries.isKnown(library)) {
        try (ReadableFile file = LocalFiles.INSTANCE.openToRead(Path.of(library))) {
          checksum = file.checksum(0, file.length());
        }
      }
      checksums.put(library, checksum);
    }
    return checksum;
  }

  /** The reasons not to take a checkpoint, one for each library that may have state. */
  public synchronized List<String> obstacles() {
    Map<String, String> evidence = new LinkedHashMap<>();
    jniPlaces.forEach(
        (library, place) -> {
          if (!StatelessLibraries.isKnownJni(library) && !stateless.isVouched(library)) {
            evidence.put(library, place + " has loaded it for JNI");
          }
        });
    Map<Long, String> callable = new LinkedHashMap<>(linkPlaces);
    if (unboundPlace != null) {
      for (long address : symbols.keySet()) {
        callable.putIfAbsent(address, unboundPlace);
      }
    }
    callable.forEach((address, place) -> examine(address, place, evidence));
    List<String> reasons = new ArrayList<>();
    evidence.forEach(
        (library, use) ->
            reasons.add(
                ("native library '%s' may have state that can't be saved, and %s; if it keeps no"
                        + " state between calls, run with --reload-native %s, and otherwise declare the program's state")
                    .formatted(
                        library.substring(library.lastIndexOf('/') + 1),
                        use,
                        StatelessLibraries.shortName(library))));
    return reasons;
  }

  /**
   * An address in no library is an upcall stub, or its library has been unloaded with its state.
   */
  private void examine(long address, String place, Map<String, String> evidence) {
    String library = CLibrary.libraryAt(address);
    Symbol symbol = symbols.get(address);
    boolean isStateless =
        library == null
            || stateless.isVouched(library)
            || (symbol != null
                && (StatelessLibraries.isKnownFunction(library, symbol.name)
                    || (!symbol.library.isEmpty() && stateless.isVouched(symbol.library))));
    if (library != null && !isStateless) {
      evidence.putIfAbsent(
          library,
          place
              + " has linked "
              + (symbol == null ? "a function in it" : "its function '" + symbol.name + "'"));
    }
  }
}
