/**
 * Compares the build that took a checkpoint with a newer one, and maps saved state to the newer.
 */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.change;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
