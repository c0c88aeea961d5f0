/** Keeps the program's files in step with its checkpoints. */
@ApiStatus.Internal
@NullMarked
package io.dogear.files.tracking;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
