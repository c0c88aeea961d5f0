package io.dogear.image.stack;

import io.dogear.image.stack.code.FrameLayout;
import java.lang.StackWalker.StackFrame;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A running frame that can be resumed.
 *
 * @param outer the frame that called it, which may be one of the {@link PassThroughFrames}
 * @param call where the frame waits
 * @param layout what the frame holds there
 * @param self if the frame is a copy, the {@link SavedFrame#self} that it was entered with
 * @param outerLock if the frame is a copy of a synchronized method of the JDK's, the lock that the
 *     copy's caller holds for it
 */
record ResumableFrame(
    StackFrame frame,
    StackFrame outer,
    PendingCall call,
    FrameLayout layout,
    @Nullable Object self,
    @Nullable Object outerLock,
    List<HandleFrame> handleFrames) {}
