/** Tables for people to read. */
@ApiStatus.Internal
@NullMarked
package io.dogear.cli.text;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
