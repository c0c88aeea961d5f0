/** Stops all of the program's threads where they can be saved, and resumes them from there. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.threads;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
