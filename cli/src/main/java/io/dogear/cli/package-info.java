/** The {@code dogear} command: its entry point, and the subcommands that run a program. */
@ApiStatus.Internal
@NullMarked
package io.dogear.cli;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
