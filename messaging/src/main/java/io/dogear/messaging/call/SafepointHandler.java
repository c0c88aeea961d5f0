package io.dogear.messaging.call;

/**
 * Is given a rank's thread inside a call, where its state is whole, after an {@link Rank#alert}.
 */
public interface SafepointHandler {
  /**
   * Does what must be done here.
   *
   * @return whether to be called again without another alert
   */
  boolean pass(Call call);
}
