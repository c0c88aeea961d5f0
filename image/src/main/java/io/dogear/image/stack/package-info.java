/** Reads the program's frames, and enters them again in another JVM. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.stack;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
