/** What allocating costs under a rank's default collector, against the parallel one. */
@NullMarked
package io.dogear.benchmarks.allocation;

import org.jspecify.annotations.NullMarked;
