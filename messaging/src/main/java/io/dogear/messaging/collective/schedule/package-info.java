/** Collectives as data: steps over places in buffers, and the means to write them down. */
@ApiStatus.Internal
@NullMarked
package io.dogear.messaging.collective.schedule;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
