/**
 * Encodes small stored records as little-endian fields under a checksum, and reads them back
 * without trusting any length.
 */
@ApiStatus.Internal
@NullMarked
package io.dogear.base.encoding;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
