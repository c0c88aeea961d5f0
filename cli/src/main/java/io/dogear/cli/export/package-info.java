/** Writes a checkpoint's global arrays as HDF5 files. Only this package loads jHDF. */
@ApiStatus.Internal
@NullMarked
package io.dogear.cli.export;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
