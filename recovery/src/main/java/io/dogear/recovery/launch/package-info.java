/** Starts the ranks' JVMs, watches them and ends them. */
@ApiStatus.Internal
@NullMarked
package io.dogear.recovery.launch;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
