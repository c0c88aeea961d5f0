package io.dogear.image.jdk.invoke;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.image.jdk.hotspot.JvmLoaders;
import org.jspecify.annotations.Nullable;

/**
 * The hidden classes through which a method handle calls a caller-sensitive method, such as {@code
 * Method.canAccess}, on behalf of one of the program's classes. The JDK makes one for each caller.
 */
public final class InjectedInvokers {
  private InjectedInvokers() {}

  /** The class that an invoker acts for, or null if the given class is no invoker. */
  public static @Nullable Class<?> callerOf(Class<?> type) {
    return type.isHidden()
            && type.getName().contains("$$InjectedInvoker/")
            && JvmLoaders.classData(type) instanceof Class<?> caller
        ? caller
        : null;
  }

  /** The invoker that acts for a class. */
  public static Class<?> of(Class<?> caller) {
    Class<?> binder = JdkInternals.type("java.lang.invoke.MethodHandleImpl$BindCaller");
    ClassValue<?> holders = JdkInternals.get(binder, "CV_makeInjectedInvoker", ClassValue.class);
    return JdkInternals.get(holders.get(caller), "invokerClass", Class.class);
  }
}
