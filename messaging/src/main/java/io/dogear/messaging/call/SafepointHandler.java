package io.dogear.messaging.call;

/**
 * Runs at a safepoint after {@link Rank#arm}. A safepoint is a place inside a call where the rank's
 * messaging state is consistent, and so can be saved.
 */
public interface SafepointHandler {
  /** What the thread does after the handler. */
  enum Next {
    /** Goes on with its call. */
    PROCEED,
    /** Goes on with its call, and runs the handler again at the next safepoint. */
    PROCEED_ARMED,
    /** Lets go of the engine for a moment, and then runs the handler again in the same place. */
    HOLD
  }

  /** Does what must be done here, without waiting for another thread. */
  Next atSafepoint(Call call);
}
