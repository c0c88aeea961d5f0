/** Starts the {@code dogear} command in a JVM of its own, as {@code bin/dogear} does. */
@ApiStatus.Internal
@NullMarked
package io.dogear.cli.process;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
