/** The HotSpot internals that stacks depend on, and the test that they still hold. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.stack.hotspot;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
