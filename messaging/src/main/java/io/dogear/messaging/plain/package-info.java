/** A rank that {@code mpirun java ...} started, with no supervisor and so no checkpoints. */
@ApiStatus.Internal
@NullMarked
package io.dogear.messaging.plain;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
