/** The file system as the journal and the rollback see it, so that tests can simulate one. */
@ApiStatus.Internal
@NullMarked
package io.dogear.files.disk;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
