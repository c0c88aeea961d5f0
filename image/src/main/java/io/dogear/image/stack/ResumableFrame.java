package io.dogear.image.stack;

import io.dogear.image.stack.code.FrameLayout;
import java.lang.StackWalker.StackFrame;
import org.jspecify.annotations.Nullable;

/**
 * One of the program's running frames that can be resumed.
 *
 * @param frame the frame
 * @param outer the frame that called it, which may be {@link PassThroughFrames}
 * @param call where it waits
 * @param layout what it holds there
 * @param self if it is a copy, the {@link SavedFrame#self} that it was entered with
 */
record ResumableFrame(
    StackFrame frame,
    StackFrame outer,
    PendingCall call,
    FrameLayout layout,
    @Nullable Object self) {}
