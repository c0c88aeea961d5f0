/**
 * Lets a rank run under Java agents, a debugger and Flight Recorder, or names the tool that is in
 * the way.
 */
@ApiStatus.Internal
@NullMarked
package io.dogear.image.jdk.agent;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
