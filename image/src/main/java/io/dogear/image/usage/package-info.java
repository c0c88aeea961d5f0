/**
 * Uptime, CPU time and the other counters that each JVM starts from zero, continued across
 * restarts.
 */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.usage;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
