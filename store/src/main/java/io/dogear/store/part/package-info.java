/** A rank's share of a checkpoint as named streams of bytes, apart from how they are stored. */
@ApiStatus.Internal
@NullMarked
package io.dogear.store.part;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
