/** Tells the program's {@code org.crac} resources of checkpoints and restores. */
@ApiStatus.Internal
@NullMarked
package io.dogear.ckpt.crac;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
