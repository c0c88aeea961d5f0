package io.dogear.image.threads;

import io.dogear.image.stack.SavedStack;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A thread that stands still, with all that it takes to resume it.
 *
 * @param call what the innermost frame waits for: a {@link ResumableWait}, a record of the
 *     caller's, or null at a poll
 * @param released a monitor that the frames show as held, but that the thread does not own. The
 *     thread is waiting on that monitor, or is blocked at its entry.
 */
record StoppedThread(
    Thread thread, SavedStack stack, @Nullable Object call, @Nullable Object released) {
  /** The monitors that the thread owns. */
  @SuppressWarnings("ReferenceEquality")
  List<Object> owned() {
    return stack.monitors().stream().filter(monitor -> monitor != released).toList();
  }
}
