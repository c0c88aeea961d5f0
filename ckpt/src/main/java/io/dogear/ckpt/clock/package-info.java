/** Keeps the clocks and the usage counters that a program reads going across a restart. */
@NullMarked
package io.dogear.ckpt.clock;

import org.jspecify.annotations.NullMarked;
