/** The transport between hosts: the site's own Open MPI or MPICH, as a carrier of frames. */
@ApiStatus.Internal
@NullMarked
package io.dogear.messaging.transport.foreign;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
