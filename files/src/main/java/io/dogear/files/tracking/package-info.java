/** Follows what a running program does to files, sockets and processes, and tells the journal. */
@ApiStatus.Internal
@NullMarked
package io.dogear.files.tracking;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
