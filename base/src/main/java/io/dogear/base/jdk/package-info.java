/**
 * Reaches what the JDK and HotSpot keep private. {@link io.dogear.base.jdk.JdkInternals} and {@link
 * io.dogear.base.jdk.Jvmti} are for the other {@code jdk} packages only; all other code uses the
 * typed wrappers.
 */
@ApiStatus.Internal
@NullMarked
package io.dogear.base.jdk;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
