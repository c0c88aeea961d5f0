/** Starts ranks on many hosts through the site's own {@code mpirun} or {@code srun}. */
@ApiStatus.Internal
@NullMarked
package io.dogear.recovery.launch.cluster;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
