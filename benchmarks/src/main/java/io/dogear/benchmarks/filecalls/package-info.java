/** Single MPI-IO calls with one piece for each rank, against Open MPI in C. */
@NullMarked
package io.dogear.benchmarks.filecalls;

import org.jspecify.annotations.NullMarked;
