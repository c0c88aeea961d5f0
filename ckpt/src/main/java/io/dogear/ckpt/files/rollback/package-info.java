/** Plans how to take a job's files back to a checkpoint, and then applies the plan. */
@NullMarked
package io.dogear.ckpt.files.rollback;

import org.jspecify.annotations.NullMarked;
