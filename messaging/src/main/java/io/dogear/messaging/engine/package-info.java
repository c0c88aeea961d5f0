/**
 * Point-to-point messages: matching, flow control and frames, as a single-threaded state machine.
 */
@ApiStatus.Internal
@NullMarked
package io.dogear.messaging.engine;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
