/** Takes one consistent cut of all ranks while they run, and drains the messages in flight. */
@ApiStatus.Internal
@NullMarked
package io.dogear.ckpt.cut;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
