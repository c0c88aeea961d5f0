/** The properties, environment variables and locale that a job runs with, across a restart. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.settings;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
