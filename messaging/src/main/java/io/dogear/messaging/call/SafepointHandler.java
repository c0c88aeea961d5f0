package io.dogear.messaging.call;

/**
 * Runs at a safepoint after {@link Rank#arm}. A safepoint is a place inside a call where the rank's
 * messaging state is consistent, and so can be saved.
 */
public interface SafepointHandler {
  /**
   * Does what must be done here.
   *
   * @return whether to be called again at the next safepoint, without being armed again
   */
  boolean atSafepoint(Call call);
}
