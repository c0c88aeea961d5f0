/** The files through which a supervisor, its ranks and operators talk, from any host. */
@ApiStatus.Internal
@NullMarked
package io.dogear.recovery.control;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
