/** Sees what a rank's threads are waiting for, and tells a deadlock from a job that is slow. */
@ApiStatus.Internal
@NullMarked
package io.dogear.ckpt.activity;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
