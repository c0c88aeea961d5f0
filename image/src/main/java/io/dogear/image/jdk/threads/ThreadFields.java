package io.dogear.image.jdk.threads;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.dogear.base.jdk.JdkInternals;
import java.lang.management.ManagementFactory;
import org.jspecify.annotations.Nullable;

/** The private state of platform threads. */
public final class ThreadFields {
  private ThreadFields() {}

  /** The stack size that a thread was constructed with, or 0 for the default. */
  public static long stackBytes(Thread thread) {
    return JdkInternals.get(holder(thread), "stackSize", Long.class);
  }

  /** The stack size of a thread that asks for none. */
  public static long defaultStackBytes() {
    HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    return Long.parseLong(vm.getVMOption("ThreadStackSize").getValue()) << 10;
  }

  /** The {@code Runnable} that a thread was constructed with. */
  public static @Nullable Object task(Thread thread) {
    return thread.isVirtual()
        ? JdkInternals.get(virtualBody(thread), "val$task")
        : JdkInternals.get(holder(thread), "task");
  }

  /** Gives a thread that has not started another {@code Runnable}. */
  public static void setTask(Thread thread, Runnable task) {
    JdkInternals.set(
        thread.isVirtual() ? virtualBody(thread) : holder(thread),
        thread.isVirtual() ? "val$task" : "task",
        task);
  }

  private static Object virtualBody(Thread thread) {
    Object continuation =
        UNSAFE.getReference(thread, UNSAFE.objectFieldOffset(thread.getClass(), "cont"));
    return JdkInternals.get(continuation, "target", Object.class);
  }

  /** The object in which a platform thread keeps its task, its stack size and its status. */
  static Object holder(Thread thread) {
    return JdkInternals.get(thread, "holder", Object.class);
  }
}
