/** Dogear's own threads, and the loop that each long-lived one runs. */
@ApiStatus.Internal
@NullMarked
package io.dogear.base.thread;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
