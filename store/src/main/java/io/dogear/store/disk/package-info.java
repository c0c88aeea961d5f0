/**
 * The one file layer: what Dogear asks of a file system, as an interface that tests can simulate.
 */
@ApiStatus.Internal
@NullMarked
package io.dogear.store.disk;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
