/** How Dogear's own objects describe their state, as records that outlive their classes. */
@ApiStatus.Internal
@NullMarked
package io.dogear.base.record;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
