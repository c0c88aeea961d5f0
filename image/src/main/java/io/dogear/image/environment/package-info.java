/** What a program has set up in its JVM outside its own stack, statics and heap. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.environment;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
