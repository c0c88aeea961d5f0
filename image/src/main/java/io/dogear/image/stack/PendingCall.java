package io.dogear.image.stack;

import io.dogear.image.stack.code.CallLocation;
import java.util.List;

/**
 * Where a saved frame waits.
 *
 * @param site its call
 * @param relays what the frames between this frame and the next saved frame have yet to do,
 *     outermost first
 */
public record PendingCall(CallLocation site, List<Relay> relays) {}
