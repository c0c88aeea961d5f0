/**
 * Records the native libraries and functions that the program uses, and knows which keep no state.
 */
@ApiStatus.Internal
@NullMarked
package io.dogear.files.linking;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
