package io.dogear.image.jdk.threads;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.thread.DogearThread;
import java.util.concurrent.Semaphore;

/**
 * The JVM's first thread, in a JVM where another thread is the program's {@code main}.
 *
 * <p>Once the first thread has returned, the JVM puts a thread {@code DestroyJavaVM} into the main
 * group. A program that waits for {@link Thread#activeCount} to fall would count that thread. So
 * the first thread stays for as long as the program's main thread does, as a daemon of Dogear's
 * group.
 */
public final class LauncherThread {
  private LauncherThread() {}

  /** Runs a body on a new thread named {@code main}, and returns as that thread ends. */
  public static void runMain(Runnable body, long stackBytes) {
    Thread launcher = Thread.currentThread();
    Semaphore returned = new Semaphore(0);
    Thread main =
        new Thread(
            null,
            () -> {
              try {
                body.run();
              } finally {
                returned.release();
                awaitEnd(launcher);
              }
            },
            "main",
            stackBytes);
    // The new main thread gets this thread's id back from the checkpoint.
    Thread donor = new DogearThread("launcher", body);
    launcher.setName(donor.getName());
    // No method handle sets these fields, since linking one hashes classes.
    UNSAFE.putLong(launcher, UNSAFE.objectFieldOffset(Thread.class, "tid"), donor.threadId());
    Object holder = UNSAFE.getReference(launcher, UNSAFE.objectFieldOffset(Thread.class, "holder"));
    long daemon = UNSAFE.objectFieldOffset(holder.getClass(), "daemon");
    UNSAFE.putReference(
        holder, UNSAFE.objectFieldOffset(holder.getClass(), "group"), donor.getThreadGroup());
    UNSAFE.putBooleanVolatile(holder, daemon, true);
    try {
      main.start();
      returned.acquireUninterruptibly();
    } finally {
      // HotSpot reads the flag as a thread ends, to keep its count of the threads it must wait for.
      UNSAFE.putBooleanVolatile(holder, daemon, false);
    }
  }

  /** Has {@code DestroyJavaVM} take the place of {@code main} as promptly as in any other JVM. */
  @SuppressWarnings("ThreadJoinLoop")
  private static void awaitEnd(Thread launcher) {
    try {
      launcher.join();
    } catch (InterruptedException _) {
      // The program has left its main thread interrupted, and that thread is ending anyway.
    }
  }
}
