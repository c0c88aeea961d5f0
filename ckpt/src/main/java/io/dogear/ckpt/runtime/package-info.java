/** One rank's runtime: puts the rank together, and owns its threads. */
@ApiStatus.Internal
@NullMarked
package io.dogear.ckpt.runtime;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
