package io.dogear.datatype;

/** A datatype cannot be made, or cannot be used with a buffer. */
public final class DatatypeException extends RuntimeException {
  /** What was at fault; each is one of MPI's error classes. */
  public enum Problem {
    /** The buffer is too small, read-only, closed or of the wrong kind. */
    BUFFER,
    /** A count is negative, or a size overflows. */
    COUNT,
    /** The datatype is not valid, or does not suit the buffer or the message. */
    TYPE,
    /** Another argument is not valid. */
    ARGUMENT,
    /** The message is longer than the room to receive it. */
    TRUNCATE
  }

  private final Problem problem;

  /** A failure whose message names what was found and what was expected. */
  public DatatypeException(Problem problem, String message) {
    super(message);
    this.problem = problem;
  }

  /** A failure that another exception caused. */
  public DatatypeException(Problem problem, String message, Throwable cause) {
    super(message, cause);
    this.problem = problem;
  }

  /** What was at fault. */
  public Problem problem() {
    return problem;
  }
}
