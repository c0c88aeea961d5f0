/** The parts of packing and of object encoding that rest on the JDK's internals. */
@ApiStatus.Internal
@NullMarked
package io.dogear.datatype.jdk;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
