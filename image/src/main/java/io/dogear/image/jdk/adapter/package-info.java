/**
 * Saves the JDK's buffers, arenas, handles and other objects that can't be copied field by field.
 */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.jdk.adapter;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
