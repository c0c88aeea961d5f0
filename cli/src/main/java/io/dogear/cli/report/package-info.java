/**
 * The commands that look at or tidy a job's checkpoints. They load none of the program's classes.
 */
@ApiStatus.Internal
@NullMarked
package io.dogear.cli.report;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
