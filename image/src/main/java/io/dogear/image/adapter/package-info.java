/** The interface through which an object is saved in some other way than by copying its fields. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.adapter;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
