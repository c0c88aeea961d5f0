/** Formats quantities for people to read. */
@ApiStatus.Internal
@NullMarked
package io.dogear.recovery.text;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
