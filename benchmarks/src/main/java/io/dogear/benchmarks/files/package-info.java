/** What a program's own work on files costs under Dogear, against a bare JVM. */
@NullMarked
package io.dogear.benchmarks.files;

import org.jspecify.annotations.NullMarked;
