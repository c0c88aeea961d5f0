/** Each rank's standard output and error as files, with every byte exactly once. */
@ApiStatus.Internal
@NullMarked
package io.dogear.recovery.output;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
