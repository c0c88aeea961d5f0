package io.dogear.image.stack;

import io.dogear.image.stack.code.CallLocation;

/**
 * Where a saved frame waits.
 *
 * @param site its call
 * @param reflections how many calls of {@code Method.invoke} or {@code Constructor.newInstance} lie
 *     between it and the next frame. Each wraps what that frame throws.
 */
public record PendingCall(CallLocation site, int reflections) {}
