package io.dogear.base.jdk;

import jdk.internal.access.SharedSecrets;

/** Adds work to the JVM's own shutdown sequence. */
public final class JvmShutdown {
  /** The last of the JDK's own slots for shutdown work. The program's hooks all run in slot 1. */
  private static final int LAST_SLOT = 9;

  private JvmShutdown() {}

  /** Runs a task once the program's shutdown hooks have ended. A JVM can have one such task. */
  public static void runAfterAllHooks(Runnable task) {
    SharedSecrets.getJavaLangAccess().registerShutdownHook(LAST_SLOT, false, task);
  }
}
