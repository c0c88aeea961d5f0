/** Applies reduction operators to data in any buffer and layout. */
@ApiStatus.Internal
@NullMarked
package io.dogear.messaging.reduce;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
