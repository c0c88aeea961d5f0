/** The normal form of a layout, and the loops that move bytes through it. */
@ApiStatus.Internal
@NullMarked
package io.dogear.datatype.plan;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
