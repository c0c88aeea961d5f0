/** Where the program's threads meet the engine: the one wait in which every call ends. */
@ApiStatus.Internal
@NullMarked
package io.dogear.messaging.call;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
