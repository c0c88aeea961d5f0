/** Rank 0's standard input: given to each attempt from its start, and checked before a resume. */
@ApiStatus.Internal
@NullMarked
package io.dogear.recovery.input;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
