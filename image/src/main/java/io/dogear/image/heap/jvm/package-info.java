/** Reaches the JVM's internals that a heap depends on: fields, identity hashes and the salt. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.heap.jvm;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
