/** Saves and restores what a program has changed in the JDK's own static fields. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.jdk.statics;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
