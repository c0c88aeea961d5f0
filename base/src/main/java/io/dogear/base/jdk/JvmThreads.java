package io.dogear.base.jdk;

/** Recognises threads that the JVM starts for itself. */
public final class JvmThreads {
  private JvmThreads() {}

  /** Whether a thread runs virtual threads. */
  public static boolean isCarrier(Thread thread) {
    return thread.getClass().getName().equals("jdk.internal.misc.CarrierThread");
  }

  /** Whether a thread only waits to end the JVM, because the launcher's main has returned. */
  public static boolean awaitsExit(Thread thread) {
    return thread.getName().equals("DestroyJavaVM");
  }
}
