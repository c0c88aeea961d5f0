/** Sees every file, socket and process that the program touches, by patching the JDK. */
@ApiStatus.Internal
@NullMarked
package io.dogear.files.jdk;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
