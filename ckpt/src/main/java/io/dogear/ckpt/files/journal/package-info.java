/** Records what a rank is about to do to files, so that a restart can undo it. */
@NullMarked
package io.dogear.ckpt.files.journal;

import org.jspecify.annotations.NullMarked;
