/** The messages that a rank drains for a checkpoint, kept in a Chronicle Queue. */
@ApiStatus.Internal
@NullMarked
package io.dogear.ckpt.log;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
