/** Saves the program's raw memory, and loads and links its native libraries again. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.jdk.foreign;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
