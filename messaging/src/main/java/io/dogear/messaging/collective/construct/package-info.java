/** Makes communicators, each by one task. */
@ApiStatus.Internal
@NullMarked
package io.dogear.messaging.collective.construct;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
