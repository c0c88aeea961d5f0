/** Finds a datatype's bytes in each kind of Java buffer, checks their bounds, and moves them. */
@ApiStatus.Internal
@NullMarked
package io.dogear.datatype.buffer;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
