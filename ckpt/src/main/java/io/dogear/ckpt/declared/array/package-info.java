/**
 * Checks that the blocks of a global array fit together, stores the blocks, and reads them back.
 */
@ApiStatus.Internal
@NullMarked
package io.dogear.ckpt.declared.array;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
