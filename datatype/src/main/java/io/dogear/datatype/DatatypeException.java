package io.dogear.datatype;

/** A datatype cannot be made, or cannot be used with a buffer. */
public final class DatatypeException extends RuntimeException {
  /** What was at fault; each is one of MPI's error classes. */
  public enum Problem {
    BUFFER,
    COUNT,
    TYPE,
    ARGUMENT,
    TRUNCATE
  }

  private final Problem problem;

  /** A failure whose message names what was found and what was expected. */
  public DatatypeException(Problem problem, String message) {
    super(message);
    this.problem = problem;
  }

  public DatatypeException(Problem problem, String message, Throwable cause) {
    super(message, cause);
    this.problem = problem;
  }

  /** What was at fault. */
  public Problem problem() {
    return problem;
  }
}
