/** Saves the program's open files, streams, channels and mappings. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.jdk.io;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
