package io.dogear.image.threads;

import io.dogear.image.jdk.threads.JdkThreads;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.loader.Program;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where one thread is just now, read from its stack trace. */
public final class ThreadPosition {
  /** The JDK's classes in which only another thread of this JVM can end an untimed wait. */
  private static final List<String> SYNCHRONISERS =
      List.of(
          "java.util.",
          "java.lang.Iterable",
          "java.lang.ScopedValue",
          "java.lang.Object",
          "java.lang.Thread",
          "java.lang.VirtualThread",
          "java.lang.ApplicationShutdownHooks",
          "java.lang.Shutdown",
          "java.lang.Runtime",
          "java.lang.System",
          "java.lang.invoke.",
          "java.lang.reflect.",
          "jdk.internal.reflect.",
          "jdk.internal.misc.",
          "jdk.internal.vm.");

  /** Dogear's classes that lie under a resumed frame, or stand for a wait of the JDK. */
  private static final List<String> PASSED_THROUGH =
      List.of(
          "io.dogear.image.stack.",
          Program.class.getName(),
          ThreadResumer.class.getName(),
          ResumableWait.class.getName(),
          ThreadControl.class.getName());

  private static final String CALL_PACKAGE = "io.dogear.messaging.call.";

  private final Thread thread;
  private final List<StackTraceElement> frames;

  /** How many of the innermost frames are the JDK's. */
  private final int jdkFrames;

  /** Takes the thread's stack trace, which stops the thread for some microseconds. */
  public ThreadPosition(Thread thread) {
    this.thread = thread;
    this.frames = List.of(thread.getStackTrace());
    this.jdkFrames = (int) frames.stream().takeWhile(ThreadPosition::isJdks).count();
  }

  private static boolean isJdks(StackTraceElement frame) {
    String module = frame.getModuleName();
    return module != null && (module.startsWith("java.") || module.startsWith("jdk."));
  }

  /** The innermost frame of the program, such as {@code Heat.step(Heat.java:12)}, if any. */
  public @Nullable String location() {
    for (StackTraceElement frame : frames) {
      if (!isJdks(frame)
          && !ClassOrigin.isInProductPackage(frame.getClassName())
          && !ClassOrigin.isDynamicDispatch(frame.getClassName())) {
        String line = frame.getLineNumber() < 0 ? "" : ":" + frame.getLineNumber();
        String file = frame.getFileName() == null ? "unknown source" : frame.getFileName();
        return frame.getClassName() + "." + frame.getMethodName() + "(" + file + line + ")";
      }
    }
    return null;
  }

  /** The JDK's method that the thread waits in, such as {@code Object.wait}, or null if it runs. */
  public @Nullable String waitingIn() {
    Thread.State state = JdkThreads.stateOf(thread);
    if (state == Thread.State.BLOCKED) {
      return "synchronized";
    }
    return switch (ThreadControl.of(thread).waitingIn) {
      case ResumableWait.Join _ -> "Thread.join";
      case ResumableWait.MonitorWait _ -> "Object.wait";
      case ResumableWait.Sleep _ -> "Thread.sleep";
      case null, default -> state == Thread.State.RUNNABLE ? null : outermostJdkMethod();
    };
  }

  private @Nullable String outermostJdkMethod() {
    if (jdkFrames == 0) {
      return null;
    }
    // A thread with none of the program's frames is best described by its innermost call.
    StackTraceElement frame = frames.get(jdkFrames == frames.size() ? 0 : jdkFrames - 1);
    String type = frame.getClassName();
    if (frame.getMethodName().equals("park")) {
      // The JDK's frames above a resumed wait are hidden from stack traces.
      return "LockSupport.park";
    }
    return type.substring(Math.max(type.lastIndexOf('.'), type.lastIndexOf('$')) + 1)
        + "."
        + frame.getMethodName();
  }

  /** Whether the thread is inside a method of MPI, or inside a sleep that counts as a call. */
  public boolean isInCall() {
    return frames.stream().anyMatch(frame -> frame.getClassName().startsWith(CALL_PACKAGE));
  }

  /** Whether the innermost frame is the program's own. */
  boolean isInProgram() {
    return jdkFrames == 0
        && !frames.isEmpty()
        && !ClassOrigin.isInProductPackage(frames.getFirst().getClassName());
  }

  /** Whether the wait is for another thread, and not for I/O, a process, or Dogear itself. */
  boolean waitsForAnotherThread() {
    for (StackTraceElement frame : frames.subList(0, jdkFrames)) {
      if (SYNCHRONISERS.stream().noneMatch(frame.getClassName()::startsWith)) {
        return false;
      }
    }
    if (jdkFrames == frames.size()) {
      return jdkFrames > 0;
    }
    String caller = frames.get(jdkFrames).getClassName();
    return !ClassOrigin.isInProductPackage(caller)
        || PASSED_THROUGH.stream().anyMatch(caller::startsWith);
  }
}
