/** The commands that work on an existing job directory. They load none of the program's classes. */
@ApiStatus.Internal
@NullMarked
package io.dogear.cli.report;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
