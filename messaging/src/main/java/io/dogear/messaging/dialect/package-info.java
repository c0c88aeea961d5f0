/** What must be known about a compiled program to run it on the one {@code mpi} package. */
@ApiStatus.Internal
@NullMarked
package io.dogear.messaging.dialect;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
