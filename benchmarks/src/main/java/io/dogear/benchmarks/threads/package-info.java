/** Times the stopping and resuming of threads that compute, wait or call MPI. */
@NullMarked
package io.dogear.benchmarks.threads;

import org.jspecify.annotations.NullMarked;
