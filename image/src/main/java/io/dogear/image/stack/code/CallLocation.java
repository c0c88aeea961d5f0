package io.dogear.image.stack.code;

import io.dogear.image.loader.GeneratedClasses;

/**
 * A call in a method of the program or of the JDK, in terms of the original class file alone.
 *
 * @param className the binary name of the method's class, or the key of a generated class
 * @param method the method's name
 * @param descriptor the method's descriptor
 * @param call how many invoke instructions, other than {@code invokedynamic} and polls, come before
 *     it. For a poll it is -1 minus the number of polls before it. For an {@code invokedynamic} it
 *     is 65,536 plus the number of those before it.
 */
public record CallLocation(String className, String method, String descriptor, int call) {
  /** Whether the method is a constructor. */
  public boolean inConstructor() {
    return method.equals("<init>");
  }

  /** Another call in the same method. */
  public CallLocation withCall(int other) {
    return new CallLocation(className, method, descriptor, other);
  }

  /** The class and the method, for messages. */
  public String where() {
    return GeneratedClasses.nameIn(className) + "." + method;
  }

  /** Whether the method is the JDK's. */
  public boolean isJdks() {
    return className.startsWith("java.") || className.startsWith("jdk.internal.");
  }
}
