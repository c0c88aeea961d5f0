/** Times programs that only compute, under Dogear and on a bare JVM. */
@NullMarked
package io.dogear.benchmarks.computing;

import org.jspecify.annotations.NullMarked;
