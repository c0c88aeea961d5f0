/** The {@code dogear} command: its arguments, its help and all that it prints. */
@ApiStatus.Internal
@NullMarked
package io.dogear.cli;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
