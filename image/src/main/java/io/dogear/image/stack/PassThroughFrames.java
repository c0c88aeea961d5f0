package io.dogear.image.stack;

import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.image.jdk.frames.JdkMethodCopy;
import io.dogear.image.jdk.hotspot.ReflectionFrames;
import io.dogear.image.jdk.invoke.InjectedInvokers;
import io.dogear.image.jdk.invoke.LambdaFormCode;
import io.dogear.image.jdk.invoke.WrapperInstanceAdapter;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.loader.CallRewriter;
import io.dogear.image.loader.GeneratedClasses;
import io.dogear.image.loader.ProgramLoader;
import java.lang.StackWalker.StackFrame;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The frames that may lie between two of the program's and need no saving, because all that remains
 * of them is to pass on a result: those of lambdas' classes, proxies, reflection and method
 * handles.
 */
final class PassThroughFrames {
  private PassThroughFrames() {}

  /**
   * What is left to do in the frames that a saved frame has called. Both lists have the outermost
   * first.
   *
   * @param handleFrames gets a record for each {@link Relay#HANDLE_FRAME}
   * @throws RetryAtNextCallException if one of the frames can't be resumed
   */
  static List<Relay> relaysOf(
      List<StackFrame> frames,
      StackFrame caller,
      List<HandleFrame> handleFrames,
      ProgramLoader loader) {
    List<Relay> relays = new ArrayList<>();
    boolean inLambda = false;
    boolean inReflection = false;
    for (StackFrame frame : frames) {
      Class<?> type = frame.getDeclaringClass();
      if (type == Method.class || type == Constructor.class) {
        inReflection = true;
        if (ReflectionFrames.startsCall(frame)) {
          relays.add(Relay.REFLECTION);
        }
      } else if (ReflectionFrames.invokesDefaultMethod(frame)) {
        inReflection = true;
      } else if (ReflectionFrames.isDispatcher(type)) {
        ReflectionFrames.Remainder left =
            inReflection ? ReflectionFrames.Remainder.RETURN : ReflectionFrames.remainderOf(frame);
        if (left == ReflectionFrames.Remainder.WORK) {
          Object form = LambdaFormCode.isGenerated(type) ? LambdaFormCode.formOf(type) : null;
          if (form == null) {
            throw obstacle(
                "a method handle", caller, "which has more to do with its target's result");
          }
          HandleFrame unfinished = HandleFrame.of(frame, form, loader);
          if (unfinished != null) {
            relays.add(Relay.HANDLE_FRAME);
            handleFrames.add(unfinished);
          }
        } else if (left == ReflectionFrames.Remainder.RETURN_NULL) {
          relays.add(Relay.VOID_HANDLE);
        }
      } else {
        inReflection = false;
        if (Proxy.isProxyClass(type)) {
          relays.add(proxyRelay(frame, type.getDeclaredMethods()));
        } else if (WrapperInstanceAdapter.isWrapperClass(type)) {
          relays.add(proxyRelay(frame, type.getInterfaces()[0].getMethods()));
        } else if (ClassOrigin.isLambda(type)
            || isBridge(frame)
            || JdkMethodCopy.isForwarder(frame)) {
          // The type of a result that is converted on the way would be lost.
          if ((!relays.isEmpty()
                  && !relays.getLast().equals(Relay.HANDLE_FRAME)
                  && frame.getMethodType().returnType().isPrimitive())
              || (inLambda && frame.getDescriptor().endsWith(")F"))) {
            throw obstacle(
                nameOf(frame), caller, "which converts a result for another indirect call");
          }
          inLambda = true;
        } else if (!ReflectionFrames.spreadsArguments(frame)
            && InjectedInvokers.callerOf(type) == null) {
          throw obstacle(
              nameOf(frame),
              caller,
              "which is neither the program's code nor a part of the JDK that Dogear resumes");
        }
      }
    }
    return List.copyOf(relays);
  }

  private static Relay proxyRelay(StackFrame frame, Method[] methods) {
    MethodType called = frame.getMethodType();
    Method method =
        Stream.of(methods)
            .filter(
                each ->
                    each.getName().equals(frame.getMethodName())
                        && called.equals(
                            MethodType.methodType(each.getReturnType(), each.getParameterTypes())))
            .findAny()
            .orElseThrow();
    return Relay.ofProxy(called.returnType(), List.of(method.getExceptionTypes()));
  }

  /** Whether a frame is of a method that the loader added for a method reference. */
  static boolean isBridge(StackFrame frame) {
    Class<?> type = frame.getDeclaringClass();
    return frame.getMethodName().startsWith(CallRewriter.BRIDGE)
        && (type.getClassLoader() instanceof ProgramLoader || GeneratedClasses.find(type) != null);
  }

  static RetryAtNextCallException obstacle(String method, StackFrame caller, String why) {
    return new RetryAtNextCallException(
        "it is inside " + method + ", " + why + " (called from " + nameOf(caller) + ")");
  }

  static String nameOf(StackFrame frame) {
    return frame.getClassName() + "." + frame.getMethodName();
  }
}
