/** Unpacks the copy of Dogear that the test kit's jar carries. */
@ApiStatus.Internal
@NullMarked
package io.dogear.testkit.bundle;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
