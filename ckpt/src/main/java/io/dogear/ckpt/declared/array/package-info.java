/** Blocks of global arrays: whether they fit together, and how they are stored and read again. */
@ApiStatus.Internal
@NullMarked
package io.dogear.ckpt.declared.array;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
