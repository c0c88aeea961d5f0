/** Assembles a rank's transparent image from its stack, statics, heap and surroundings. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
