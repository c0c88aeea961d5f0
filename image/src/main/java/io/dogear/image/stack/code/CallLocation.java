package io.dogear.image.stack.code;

/**
 * A call in one of the program's methods, in terms of the original class file alone.
 *
 * @param className the binary name of the method's class
 * @param method the method's name
 * @param descriptor the method's descriptor
 * @param call how many invoke instructions, other than {@code invokedynamic}, come before it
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
    return className + "." + method;
  }
}
