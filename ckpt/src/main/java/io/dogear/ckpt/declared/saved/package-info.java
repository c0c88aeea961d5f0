/** What a checkpoint of declared state holds. */
@ApiStatus.Internal
@NullMarked
package io.dogear.ckpt.declared.saved;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
