package io.dogear.image.jdk.hotspot;

import io.dogear.base.jdk.JdkInternals;
import org.jspecify.annotations.Nullable;

/** Calls the JDK's private methods. A method is found by its name and its number of parameters. */
public final class JdkMethods {
  private JdkMethods() {}

  /** Calls an instance method that a class declares. The receiver is the first operand. */
  public static @Nullable Object call(Class<?> owner, String name, @Nullable Object... operands) {
    return JdkInternals.call(
        JdkInternals.method(owner, name, operands.length - 1).asFixedArity(), operands);
  }

  /** Calls a static method of the class with this name. */
  public static @Nullable Object callStatic(
      String owner, String name, @Nullable Object... arguments) {
    return JdkInternals.call(
        JdkInternals.method(JdkInternals.type(owner), name, arguments.length).asFixedArity(),
        arguments);
  }
}
