/** Loads and starts the user's program, apart from Dogear's own libraries. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.loader;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
