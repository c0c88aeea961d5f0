package io.dogear.messaging.call;

import org.jspecify.annotations.Nullable;

/**
 * A call that a thread has been waiting in for a while. Times are of {@link System#nanoTime}.
 *
 * @param checkedNanos when the thread last held the engine and found nothing to do
 * @param unreceived describes the first messages that have arrived and match no receive, if any
 */
public record BlockedCall(
    Thread thread, Call call, long sinceNanos, long checkedNanos, @Nullable String unreceived) {}
