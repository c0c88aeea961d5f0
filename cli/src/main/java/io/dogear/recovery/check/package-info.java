/**
 * Tests a program against crashes, with real processes and real kills. {@code dogear check} and the
 * JUnit extension are both built on it.
 */
@NullMarked
package io.dogear.recovery.check;

import org.jspecify.annotations.NullMarked;
