/** What the file journal and a checkpoint's list of files store, and where. */
@NullMarked
package io.dogear.ckpt.files.format;

import org.jspecify.annotations.NullMarked;
