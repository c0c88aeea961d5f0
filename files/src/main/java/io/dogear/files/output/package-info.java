/**
 * Takes the ranks' standard output and error back to a checkpoint, so that each byte appears once.
 */
@ApiStatus.Internal
@NullMarked
package io.dogear.files.output;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
