package io.dogear.image.jdk.hotspot;

/** Recognises the JDK's frames that lie between a reflective or indirect call and its target. */
public final class ReflectionFrames {
  private ReflectionFrames() {}

  /**
   * Whether a frame of {@code Method} or {@code Constructor} is the one that the program called.
   */
  public static boolean startsCall(StackWalker.StackFrame frame) {
    String name = frame.getMethodName();
    return name.equals("newInstance")
        || (name.equals("invoke") && frame.getMethodType().parameterCount() == 2);
  }

  /** Whether a class implements reflection or method handles, and so only passes calls on. */
  public static boolean isDispatcher(Class<?> type) {
    String name = type.getName();
    return name.startsWith("jdk.internal.reflect.")
        || name.startsWith("java.lang.invoke.LambdaForm$")
        || (name.startsWith("java.lang.invoke.") && name.endsWith("$Holder"));
  }
}
