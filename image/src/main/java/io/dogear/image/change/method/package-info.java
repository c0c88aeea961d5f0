/** Finds which instructions and variables of two versions of a method are the same ones. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.change.method;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
