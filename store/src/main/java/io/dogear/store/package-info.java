/** Keeps checkpoints in a job directory: checksummed, incremental, and committed atomically. */
@ApiStatus.Internal
@NullMarked
package io.dogear.store;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
