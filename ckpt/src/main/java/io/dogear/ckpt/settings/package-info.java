/** The properties, environment variables and locale that a job runs with, across a restart. */
@NullMarked
package io.dogear.ckpt.settings;

import org.jspecify.annotations.NullMarked;
