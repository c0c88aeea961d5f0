/** From what the user has typed to a job's command: habits, source files and recorded commands. */
@ApiStatus.Internal
@NullMarked
package io.dogear.cli.launch;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
