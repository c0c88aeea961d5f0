package io.dogear.image.jdk.threads;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.image.adapter.Adapter;
import java.lang.reflect.Field;

/**
 * Copies a {@link Process} that has ended, with its handle and its streams. The JDK has closed the
 * process's pipes by then, and keeps the unread output in arrays.
 */
final class EndedProcessAdapter extends Adapter {
  private static final String PROCESS = "java.lang.ProcessImpl";

  EndedProcessAdapter() {
    super(
        "ended-process/1",
        PROCESS,
        PROCESS + "$ProcessPipeInputStream",
        PROCESS + "$ProcessPipeOutputStream",
        "java.lang.ProcessHandleImpl");
  }

  @Override
  public boolean takes(Object object) {
    // Process.isAlive takes a lock, which a stopped thread may hold.
    return switch (object) {
      case Process process -> JdkInternals.get(process, "hasExited", Boolean.class);
      case ProcessHandle handle -> !handle.isAlive();
      default -> true;
    };
  }

  @Override
  public boolean copies(Field field) {
    return true;
  }
}
