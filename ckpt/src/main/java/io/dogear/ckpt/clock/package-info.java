/** Keeps the clocks and the usage counters that a program reads going across a restart. */
@ApiStatus.Internal
@NullMarked
package io.dogear.ckpt.clock;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
