/** One collective algorithm a file. Each only appends steps to a plan. */
@ApiStatus.Internal
@NullMarked
package io.dogear.messaging.collective.algorithm;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
