/** What all of messaging shares: MPI's errors, message contexts, and the record of a buffer. */
@ApiStatus.Internal
@NullMarked
package io.dogear.messaging;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
