package io.dogear.ckpt.heap;

import io.dogear.messaging.state.Stateful;

/**
 * A root that the heaps of earlier releases lack. It is listed after all the other roots, and
 * reading such a heap leaves it as it is.
 */
public interface LaterRoot extends Stateful {}
