package io.dogear.image.stack;

import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.image.loader.CallRewriter;
import io.dogear.image.loader.ProgramLoader;
import java.lang.StackWalker.StackFrame;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.List;

/**
 * The frames that may lie between two of the program's and need no saving, because all that remains
 * of them is to pass on a result: those of lambdas' classes and of reflection.
 */
final class PassThroughFrames {
  private PassThroughFrames() {}

  /**
   * Counts the reflective calls among the frames, outermost first, that one of the program's has
   * called.
   *
   * @param innermost whether they end in Dogear, as opposed to the program's next frame
   * @throws RetryAtNextCallException if they are not all glue
   */
  static int reflectionsIn(List<StackFrame> frames, StackFrame caller, boolean innermost) {
    int reflections = 0;
    boolean inLambda = false;
    for (StackFrame frame : frames) {
      Class<?> type = frame.getDeclaringClass();
      if (JdkInternals.isDogears(type) && !JdkInternals.isLambda(type)) {
        if (innermost) {
          return reflections;
        }
        throw obstacle(frame, caller, "which calls back into the program");
      } else if (type == Method.class || type == Constructor.class) {
        reflections += startsReflection(frame) ? 1 : 0;
      } else if (JdkInternals.isLambda(type) || isBridge(frame)) {
        // The type of a result that is converted on the way would be lost.
        if (reflections > 0 || (inLambda && frame.getDescriptor().endsWith(")F"))) {
          throw obstacle(frame, caller, "which converts a result for another indirect call");
        }
        inLambda = true;
      } else if (!((inLambda || reflections > 0) && isPlumbing(type))) {
        throw obstacle(frame, caller, "which is not the program's own code");
      }
    }
    return reflections;
  }

  /** Whether a frame is of a method that the loader added for a method reference. */
  static boolean isBridge(StackFrame frame) {
    return frame.getDeclaringClass().getClassLoader() instanceof ProgramLoader
        && frame.getMethodName().startsWith(CallRewriter.BRIDGE);
  }

  private static boolean startsReflection(StackFrame frame) {
    String name = frame.getMethodName();
    return name.equals("newInstance")
        || (name.equals("invoke") && frame.getMethodType().parameterCount() == 2);
  }

  private static boolean isPlumbing(Class<?> type) {
    String name = type.getName();
    return name.startsWith("jdk.internal.reflect.")
        || name.startsWith("java.lang.invoke.LambdaForm$")
        || (name.startsWith("java.lang.invoke.") && name.endsWith("$Holder"));
  }

  private static RetryAtNextCallException obstacle(
      StackFrame frame, StackFrame caller, String why) {
    return new RetryAtNextCallException(
        "the call is made inside "
            + nameOf(frame)
            + ", "
            + why
            + " and can't be resumed (called from "
            + nameOf(caller)
            + "). Make some MPI calls outside it, such as from a plain loop");
  }

  static String nameOf(StackFrame frame) {
    return frame.getClassName() + "." + frame.getMethodName();
  }
}
