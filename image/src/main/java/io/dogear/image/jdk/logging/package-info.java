/**
 * Saves and restores {@code java.util.logging}, and the JDK objects that Logback and Log4j keep.
 */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.jdk.logging;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
