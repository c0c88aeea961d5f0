/** Keeps the JDK's hash tables right when a key has another hash in the new JVM. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.jdk.table;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
