/** A rank that declares its state: saving it at a point, and taking it up after a restart. */
@ApiStatus.Internal
@NullMarked
package io.dogear.ckpt.declared.rank;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
