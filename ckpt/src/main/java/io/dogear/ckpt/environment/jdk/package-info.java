/** Saves and restores what a program has changed in the JDK's own static fields. */
@NullMarked
package io.dogear.ckpt.environment.jdk;

import org.jspecify.annotations.NullMarked;
