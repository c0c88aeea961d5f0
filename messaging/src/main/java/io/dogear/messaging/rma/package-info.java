/** One-sided communication: windows, the accesses to them, and their epochs and locks. */
@ApiStatus.Internal
@NullMarked
package io.dogear.messaging.rma;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
