/** The exceptions that tell a program of a declined checkpoint or a refused restart. */
@NullMarked
package io.dogear.ckpt;

import org.jspecify.annotations.NullMarked;
