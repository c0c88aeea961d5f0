/** What the file journal and a checkpoint's list of files store, and where. */
@ApiStatus.Internal
@NullMarked
package io.dogear.files.format;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
