/** Records what a rank is about to do to files, so that a restart can undo it. */
@ApiStatus.Internal
@NullMarked
package io.dogear.files.journal;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
