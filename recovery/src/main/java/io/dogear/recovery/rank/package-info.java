/** One rank's JVM: it starts or resumes the program, and keeps in touch with the supervisor. */
@ApiStatus.Internal
@NullMarked
package io.dogear.recovery.rank;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
