/** Little-endian fields of small stored records, read back without trusting any length. */
@ApiStatus.Internal
@NullMarked
package io.dogear.base.encoding;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
