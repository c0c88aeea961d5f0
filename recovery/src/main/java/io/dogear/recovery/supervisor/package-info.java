/** Runs a job to its end: takes its checkpoints, and restarts it from them. */
@ApiStatus.Internal
@NullMarked
package io.dogear.recovery.supervisor;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
