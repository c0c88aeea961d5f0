package io.dogear.image.loader;

import java.util.ArrayList;
import java.util.List;

/**
 * What the program calls to get a stack trace, so that {@code main} is the last frame, as it is
 * without Dogear. Programs find their main class that way. Only rewritten classes call these.
 */
public final class StackTraceStandIns {
  private StackTraceStandIns() {}

  /** Stands for {@link Thread#getStackTrace}. */
  public static StackTraceElement[] getStackTrace(Thread thread) {
    return withoutLauncher(thread.getStackTrace());
  }

  /** Stands for {@link Throwable#getStackTrace}. */
  public static StackTraceElement[] getStackTrace(Throwable thrown) {
    return withoutLauncher(thrown.getStackTrace());
  }

  private static StackTraceElement[] withoutLauncher(StackTraceElement[] trace) {
    List<StackTraceElement> kept = new ArrayList<>(trace.length);
    for (StackTraceElement frame : trace) {
      if (frame.getClassName().equals(Program.class.getName())) {
        while (!kept.isEmpty() && "java.base".equals(kept.getLast().getModuleName())) {
          kept.removeLast();
        }
        break;
      } else if (!frame.getClassName().equals(StackTraceStandIns.class.getName())) {
        kept.add(frame);
      }
    }
    return kept.toArray(new StackTraceElement[0]);
  }
}
