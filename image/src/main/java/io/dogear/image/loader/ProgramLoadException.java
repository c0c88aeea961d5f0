package io.dogear.image.loader;

/** The program can't be started as it was named. The message is for the user. */
public final class ProgramLoadException extends RuntimeException {
  ProgramLoadException(String problem) {
    super(problem);
  }

  ProgramLoadException(String problem, Throwable cause) {
    super(problem + ": " + cause, cause);
  }
}
