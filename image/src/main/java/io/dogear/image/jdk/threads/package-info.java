/** Checks that the program's other threads are idle, and makes them anew. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.jdk.threads;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
