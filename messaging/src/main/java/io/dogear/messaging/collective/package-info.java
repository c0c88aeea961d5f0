/** Starts collectives: takes a call's arguments, finds its schedule, and runs it. */
@ApiStatus.Internal
@NullMarked
package io.dogear.messaging.collective;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
