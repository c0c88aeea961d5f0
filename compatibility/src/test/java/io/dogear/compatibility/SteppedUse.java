package io.dogear.compatibility;

/**
 * A use of a library that goes on for {@link #STEPS} steps, with an MPI call after each. The
 * constructor sets the library up, and the fields keep its objects live across the checkpoints.
 */
public interface SteppedUse {
  int STEPS = 6;

  /** Does one step, counted from 0. The result is printed, and so compared. */
  Object step(int step) throws Exception;

  /** Closes what is open, after the last step. The result is printed too. */
  default Object finish() throws Exception {
    return "done";
  }
}
