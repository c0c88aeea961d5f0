/** Plans how to take a job's files back to a checkpoint, and then applies the plan. */
@ApiStatus.Internal
@NullMarked
package io.dogear.files.rollback;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
