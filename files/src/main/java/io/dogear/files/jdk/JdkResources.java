package io.dogear.files.jdk;

import io.dogear.base.jdk.JdkInternals;
import java.nio.channels.Channel;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import jdk.internal.access.SharedSecrets;

/** Asks the JDK about native resources that the program may have dropped. */
public final class JdkResources {
  private JdkResources() {}

  /** Whether a socket implementation or a channel that the hooks have reported is open. */
  public static boolean isOpen(Object socket) {
    // A socket has no descriptor if it was never bound, or if its constructor failed.
    if (JdkInternals.isJdks(socket.getClass()) && JdkInternals.get(socket, "fd") == null) {
      return false;
    }
    return socket instanceof Channel channel
        ? channel.isOpen()
        : Boolean.TRUE.equals(
            JdkInternals.call(JdkInternals.method(socket.getClass(), "isOpen", 0), socket));
  }

  /** Whether a child has ended. Unlike {@code isAlive}, it takes no lock and reaches no hook. */
  public static boolean hasExited(Process child) {
    return JdkInternals.get(child, "hasExited", Boolean.class);
  }

  /**
   * Whether one of the JDK's threads has yet to act on the end of a process: to drain its pipes, or
   * to complete a future of the program's.
   */
  public static boolean awaitsProcessExit() {
    return !exitFutures().isEmpty();
  }

  /** Runs an action when a running child ends. {@code onExit} would use the program's pool. */
  public static void whenExited(Process child, Runnable action) {
    if (exitFutures().get(child.pid()) instanceof CompletableFuture<?> exit) {
      var _ = exit.thenRun(action);
    }
  }

  private static Map<Object, Object> exitFutures() {
    Class<?> handles = JdkInternals.initialisedType("java.lang.ProcessHandleImpl");
    return handles == null ? Map.of() : JdkInternals.map(handles, "completions");
  }

  /** Whether a thread is in {@code Process.waitFor}, or in a read as of a process's output. */
  public static boolean waitsForProcess(Thread thread) {
    return Stream.of(thread.getStackTrace())
        .map(StackTraceElement::getClassName)
        .anyMatch(
            name -> name.equals("java.lang.ProcessImpl") || name.equals("java.io.FileInputStream"));
  }

  /** Waits until the JDK has released what the last garbage collection found unreachable. */
  public static void awaitCleaners() {
    try {
      while (SharedSecrets.getJavaLangRefAccess().waitForReferenceProcessing()) {
        Thread.onSpinWait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
