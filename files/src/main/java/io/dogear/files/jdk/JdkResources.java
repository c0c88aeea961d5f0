package io.dogear.files.jdk;

import io.dogear.base.jdk.JdkInternals;
import java.nio.channels.Channel;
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
