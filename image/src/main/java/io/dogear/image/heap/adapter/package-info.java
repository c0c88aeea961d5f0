/** Saves the objects that can't be copied field by field. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.heap.adapter;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
