/** What other modules need from the journal of the program's files, which they may not know. */
@ApiStatus.Internal
@NullMarked
package io.dogear.base.file;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
