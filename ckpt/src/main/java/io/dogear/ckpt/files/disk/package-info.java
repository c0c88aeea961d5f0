/** The file system as the journal and the rollback see it, so that tests can simulate one. */
@NullMarked
package io.dogear.ckpt.files.disk;

import org.jspecify.annotations.NullMarked;
