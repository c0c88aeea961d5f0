/** Moves frames between ranks, in order, and knows nothing of what they mean. */
@ApiStatus.Internal
@NullMarked
package io.dogear.messaging.transport;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
