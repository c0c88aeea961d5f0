/** What all commands of {@code dogear} share. */
@ApiStatus.Internal
@NullMarked
package io.dogear.cli.command;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
