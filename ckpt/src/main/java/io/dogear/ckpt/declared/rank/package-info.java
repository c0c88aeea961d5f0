/** Saves a rank's declared state at a checkpoint point, and restores that state after a restart. */
@ApiStatus.Internal
@NullMarked
package io.dogear.ckpt.declared.rank;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
