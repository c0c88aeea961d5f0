/** Collectives as data: steps over slices in buffers, and the means to write them down. */
@ApiStatus.Internal
@NullMarked
package io.dogear.messaging.collective.schedule;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
