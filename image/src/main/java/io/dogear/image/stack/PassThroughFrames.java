package io.dogear.image.stack;

import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.image.jdk.frames.JdkMethodCopy;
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
   * @throws RetryAtNextCallException if one of the frames does more than pass on a result
   */
  static int reflectionsIn(List<StackFrame> frames, StackFrame caller) {
    int reflections = 0;
    boolean inLambda = false;
    for (StackFrame frame : frames) {
      Class<?> type = frame.getDeclaringClass();
      if (type == Method.class || type == Constructor.class) {
        reflections += ReflectionFrames.startsCall(frame) ? 1 : 0;
      } else if (ClassOrigin.isLambda(type)
          || isBridge(frame)
          || JdkMethodCopy.isForwarder(frame)) {
        // The type of a result that is converted on the way would be lost.
        if (reflections > 0 || (inLambda && frame.getDescriptor().endsWith(")F"))) {
          throw obstacle(
              nameOf(frame), caller, "which converts a result for another indirect call");
        }
        inLambda = true;
      } else if (!((inLambda || reflections > 0) && ReflectionFrames.isDispatcher(type))) {
        throw obstacle(
            nameOf(frame),
            caller,
            "which is neither the program's code nor a part of the JDK that Dogear resumes");
      }
    }
    return reflections;
  }

  /** Whether a frame is of a method that the loader added for a method reference. */
  static boolean isBridge(StackFrame frame) {
    return frame.getDeclaringClass().getClassLoader() instanceof ProgramLoader
        && frame.getMethodName().startsWith(CallRewriter.BRIDGE);
  }

  static RetryAtNextCallException obstacle(String method, StackFrame caller, String why) {
    return new RetryAtNextCallException(
        "it is inside " + method + ", " + why + " (called from " + nameOf(caller) + ")");
  }

  static String nameOf(StackFrame frame) {
    return frame.getClassName() + "." + frame.getMethodName();
  }
}
