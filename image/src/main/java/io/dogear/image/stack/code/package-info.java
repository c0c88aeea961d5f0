/** What a method's bytecode holds at a call, and copies of methods that start there. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.stack.code;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
