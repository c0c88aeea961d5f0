package io.dogear.ckpt.declared.rank;

import io.dogear.image.jdk.type.ClassOrigin;

/** Finds where the program has called a checkpoint point. */
final class PointLocation {
  private static final String API = "io.dogear.ckpt.declared.DeclaredState";

  private PointLocation() {}

  /** The method and line of the point that this thread is in, or "" if it is in none. */
  static String ofPoint() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .dropWhile(frame -> !frame.getClassName().equals(API))
                    .dropWhile(frame -> frame.getClassName().equals(API))
                    .dropWhile(frame -> ClassOrigin.isDynamicDispatch(frame.getClassName()))
                    .findFirst())
        .map(call -> call.getClassName() + "." + call.getMethodName() + ":" + call.getLineNumber())
        .orElse("");
  }
}
