/** Groups, communicators and their topologies, as plain data. */
@ApiStatus.Internal
@NullMarked
package io.dogear.messaging.comm;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
