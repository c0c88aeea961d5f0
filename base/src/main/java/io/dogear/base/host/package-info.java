/** Decides whether two processes run on the same host. */
@ApiStatus.Internal
@NullMarked
package io.dogear.base.host;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
