package io.dogear.messaging.call;

import io.dogear.messaging.engine.Engine;

/** The call after which a rank communicates no more: {@code Finalize}. */
public interface FinalizeCall extends Call {
  /** Tells the other ranks not to wait for this one. It is called repeatedly during a long wait. */
  void announce(Engine engine);
}
