package io.dogear.image.stack;

import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.image.jdk.hotspot.ReflectionFrames;
import io.dogear.image.jdk.type.ClassOrigin;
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
   * Counts the reflective calls among the frames that one of the program's frames has called. The
   * frames are listed outermost first.
   *
   * @param innermost whether the frames end in Dogear, as opposed to the program's next frame
   * @throws RetryAtNextCallException if one of the frames does more than pass on a result
   */
  static int reflectionsIn(List<StackFrame> frames, StackFrame caller, boolean innermost) {
    int reflections = 0;
    boolean inLambda = false;
    for (StackFrame frame : frames) {
      Class<?> type = frame.getDeclaringClass();
      if (ClassOrigin.hasDogearLoader(type) && !ClassOrigin.isLambda(type)) {
        if (innermost) {
          return reflections;
        }
        throw obstacle(frame, caller, "which calls back into the program");
      } else if (type == Method.class || type == Constructor.class) {
        reflections += ReflectionFrames.startsCall(frame) ? 1 : 0;
      } else if (ClassOrigin.isLambda(type) || isBridge(frame)) {
        // The type of a result that is converted on the way would be lost.
        if (reflections > 0 || (inLambda && frame.getDescriptor().endsWith(")F"))) {
          throw obstacle(frame, caller, "which converts a result for another indirect call");
        }
        inLambda = true;
      } else if (!((inLambda || reflections > 0) && ReflectionFrames.isDispatcher(type))) {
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
