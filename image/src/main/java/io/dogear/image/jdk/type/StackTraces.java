package io.dogear.image.jdk.type;

import io.dogear.base.jdk.JdkInternals;
import java.lang.invoke.MethodHandle;

/** The private state of exceptions. */
public final class StackTraces {
  private static final MethodHandle STACK_TRACE =
      JdkInternals.method(Throwable.class, "getOurStackTrace", 0);

  private StackTraces() {}

  /** Fills in what a throwable computes lazily, without running any override of the program's. */
  public static void materialise(Throwable throwable) {
    JdkInternals.call(STACK_TRACE, throwable);
    if (throwable.getClass() == NullPointerException.class) {
      var _ = throwable.getMessage();
    }
  }

  /** Replaces the message that a throwable was constructed with. */
  public static void setMessage(Throwable throwable, String message) {
    JdkInternals.set(throwable, "detailMessage", message);
  }
}
