/** Times many short kinds of ordinary work under Dogear and on a bare JVM. */
@NullMarked
package io.dogear.benchmarks.ordinary;

import org.jspecify.annotations.NullMarked;
