package io.dogear.files.jdk;

/**
 * Hears of the sockets, processes and native state that the program acquires. A {@code place} is
 * the stack frame of the program's that made the call.
 */
public interface NativeStateObserver {
  /** A socket, a selectable channel or a {@link Process} has been made. */
  void acquired(Object resource, String place);

  void loaded(String library, String place);

  /** The C function at this address has been linked; 0 if each call gives the address. */
  void linked(long function, String place);

  /** Raw memory has been allocated. */
  void allocated(long address, String place);

  /** Raw memory, perhaps Dogear's, will be freed. */
  void freeing(long address);
}
