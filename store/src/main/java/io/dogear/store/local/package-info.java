/** Files on the hosts' own disks: where they lie, how other hosts read them, and their parity. */
@ApiStatus.Internal
@NullMarked
package io.dogear.store.local;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
