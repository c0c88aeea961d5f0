/** Learns from the batch scheduler where a job may run, for how long, and when it must stop. */
@ApiStatus.Internal
@NullMarked
package io.dogear.recovery.scheduler;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
