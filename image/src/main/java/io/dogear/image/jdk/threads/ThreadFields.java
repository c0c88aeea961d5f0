package io.dogear.image.jdk.threads;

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

  /** The {@code Runnable} that a thread was constructed with. A virtual thread shows none. */
  public static @Nullable Object task(Thread thread) {
    return JdkInternals.get(thread, "holder") == null
        ? null
        : JdkInternals.get(holder(thread), "task");
  }

  /** The object in which a platform thread keeps its task, its stack size and its status. */
  static Object holder(Thread thread) {
    return JdkInternals.get(thread, "holder", Object.class);
  }
}
