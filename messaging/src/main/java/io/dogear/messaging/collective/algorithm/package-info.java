/** One collective algorithm a file. Each only appends steps to a schedule. */
@ApiStatus.Internal
@NullMarked
package io.dogear.messaging.collective.algorithm;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
