package io.dogear.files.jdk;

import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/**
 * Hears of the native libraries and functions that the program uses. A {@code place} is the stack
 * frame of the program's that made the call.
 */
public interface LinkObserver {
  /** A JNI library has been loaded from this file, for a class's loader. */
  void loaded(String file, Class<?> caller, String place) throws IOException;

  /**
   * {@code SymbolLookup.libraryLookup} has opened a library.
   *
   * @param handle the JDK's object for the library
   */
  void opened(String library, Object handle) throws IOException;

  /** A library, perhaps Dogear's, will be closed. */
  void closing(Object handle);

  /** A symbol has been found in a library. The name of the linker's default library is empty. */
  void found(String library, String symbol, long address);

  /**
   * A downcall handle has been made.
   *
   * @param function null if each call gives the function
   */
  void linked(
      MethodHandle handle,
      @Nullable MemorySegment function,
      FunctionDescriptor descriptor,
      Linker.Option[] options,
      String place);
}
