/** Saves and restores the JDK's thread objects, thread locals, pools and cleaners. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.jdk.threads;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
