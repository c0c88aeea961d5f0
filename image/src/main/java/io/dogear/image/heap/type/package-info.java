/** Names classes across JVMs, and knows which of them can be copied field by field. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.heap.type;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
