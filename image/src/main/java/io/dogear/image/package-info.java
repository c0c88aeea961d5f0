/** Saves and restores a program's JVM: its stack, its statics, its heap and its environment. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
