package io.dogear.messaging.transport.foreign;

/** The native MPI library is missing, or can't serve under this launcher. */
public final class MpiLibraryException extends RuntimeException {
  private static final long serialVersionUID = 1;

  MpiLibraryException(String problem) {
    super(
        problem
            + ". Set "
            + LauncherEnvironment.LIBRARY_VARIABLE
            + " to the path of the launcher's libmpi");
  }
}
