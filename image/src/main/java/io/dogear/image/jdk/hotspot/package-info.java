/**
 * Reads and writes HotSpot's own structures: object headers, fields, strings, classes and frames.
 */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.jdk.hotspot;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
