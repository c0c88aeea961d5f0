/** Checks and delays messages while a job is under test. No other job loads this package. */
@ApiStatus.Internal
@NullMarked
package io.dogear.messaging.check;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
