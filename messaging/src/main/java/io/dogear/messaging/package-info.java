/** The errors that MPI defines. */
@ApiStatus.Internal
@NullMarked
package io.dogear.messaging;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
