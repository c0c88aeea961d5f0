/** Why a checkpoint is not taken, or is not restored. */
@ApiStatus.Internal
@NullMarked
package io.dogear.base.failure;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
