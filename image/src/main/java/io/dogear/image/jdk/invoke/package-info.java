/** The insides of method handles: how they are saved, and the code that their frames run. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.jdk.invoke;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
