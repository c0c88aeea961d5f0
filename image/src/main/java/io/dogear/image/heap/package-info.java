/** Copies a graph of objects between JVMs exactly, or says why it can't. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.heap;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
