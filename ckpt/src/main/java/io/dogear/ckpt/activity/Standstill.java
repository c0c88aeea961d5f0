package io.dogear.ckpt.activity;

import io.dogear.messaging.engine.ChannelCounts;

/**
 * A rank whose threads all wait with no time-out.
 *
 * @param waitedNanos how long no thread has left its wait
 * @param isSettled whether each thread has since found that the frames counted in {@code channels}
 *     do not end its wait. From then on, only a further frame can wake the rank.
 * @param needsMessage whether any thread waits in an MPI call that a frame could end
 */
public record Standstill(
    long waitedNanos, boolean isSettled, boolean needsMessage, ChannelCounts channels) {}
