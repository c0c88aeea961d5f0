/** MPI-IO: files that the ranks of a communicator open together, their views, and all access. */
@ApiStatus.Internal
@NullMarked
package io.dogear.messaging.file;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
