/** Saves the compressors and decompressors of {@code java.util.zip} in the middle of a stream. */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.jdk.zip;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
