package io.dogear.image.adapter;

import io.dogear.base.record.Stateful;

/**
 * A root that the heaps of earlier releases lack. It is listed after all the other roots, and
 * reading such a heap leaves it as it is.
 */
public interface OptionalRoot extends Stateful {}
