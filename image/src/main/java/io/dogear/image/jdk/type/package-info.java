/**
 * Knows which classes can be copied field by field, and how the JDK's constants and lambdas are
 * found again.
 */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.jdk.type;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
