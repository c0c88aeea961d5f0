/** The classes that the {@code org.crac} facade looks up by name in its provider. */
@ApiStatus.Internal
@NullMarked
package io.dogear.ckpt.crac.provider;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
