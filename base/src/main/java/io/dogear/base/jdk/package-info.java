/** Reaches what the JDK and HotSpot keep private. */
@ApiStatus.Internal
@NullMarked
package io.dogear.base.jdk;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
