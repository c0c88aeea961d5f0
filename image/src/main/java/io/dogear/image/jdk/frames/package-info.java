/** The JDK's own frames on a saved stack: which can be resumed, and the patches that this takes. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.jdk.frames;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
