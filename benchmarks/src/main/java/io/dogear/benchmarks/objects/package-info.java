/** Times {@code MPI.OBJECT} against serialising by hand. */
@NullMarked
package io.dogear.benchmarks.objects;

import org.jspecify.annotations.NullMarked;
