/** The transport between ranks on one host: rings in shared memory. */
@ApiStatus.Internal
@NullMarked
package io.dogear.messaging.transport.shm;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
