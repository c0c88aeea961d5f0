package io.dogear.image.jdk.hotspot;

import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ARETURN;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.ISTORE;
import static org.objectweb.asm.Opcodes.RETURN;

import io.dogear.base.jdk.Jvmti;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;

/** Recognises the JDK's frames that lie between a reflective or indirect call and its target. */
public final class ReflectionFrames {
  /** What a frame of a method handle does once its present call has returned. */
  public enum Remainder {
    /** It returns the call's result, or nothing. */
    RETURN,
    RETURN_NULL,
    WORK
  }

  private static final int INVOKE_BYTES = 3;

  /** The first of the one-byte forms of the loads, and how far the stores lie from the loads. */
  private static final int ILOAD_0 = 26;

  private static final int LOAD_TO_STORE = ISTORE - ILOAD;
  private static final int ALOAD_3 = 45;

  private ReflectionFrames() {}

  /** Reads from a method handle's generated code what follows the call that its frame is in. */
  public static Remainder remainderOf(StackWalker.StackFrame frame) {
    if (frame.isNativeMethod() || !frame.getClassName().startsWith("java.lang.invoke.")) {
      return Remainder.WORK;
    } else if (frame.getMethodName().startsWith("newInvokeSpecial")) {
      // It returns the new object, as the copy of a constructor does.
      return Remainder.RETURN;
    }
    byte[] code =
        Jvmti.bytecodes(frame.getDeclaringClass(), frame.getMethodName(), frame.getDescriptor());
    int next = frame.getByteCodeIndex() + INVOKE_BYTES;
    int load = Byte.toUnsignedInt(code[next]) - LOAD_TO_STORE;
    boolean isShort = load >= ILOAD_0 && load <= ALOAD_3;
    boolean hasResult = true;
    if (isShort || (load >= ILOAD && load <= ALOAD)) {
      int length = isShort ? 1 : 2;
      hasResult = code[next + length] == load && (isShort || code[next + 1] == code[next + 3]);
      next += hasResult ? 2 * length : length;
    }
    int opcode = Byte.toUnsignedInt(code[next]);
    if (opcode == RETURN || (hasResult && opcode >= IRETURN && opcode <= ARETURN)) {
      return Remainder.RETURN;
    }
    return opcode == ACONST_NULL && Byte.toUnsignedInt(code[next + 1]) == ARETURN
        ? Remainder.RETURN_NULL
        : Remainder.WORK;
  }

  /** Whether a frame only hands an array or a list of arguments to a method handle. */
  public static boolean spreadsArguments(StackWalker.StackFrame frame) {
    return MethodHandle.class.isAssignableFrom(frame.getDeclaringClass())
        && frame.getMethodName().equals("invokeWithArguments");
  }

  /**
   * Whether a frame of {@code Method} or {@code Constructor} is the one that the program called.
   */
  public static boolean startsCall(StackWalker.StackFrame frame) {
    String name = frame.getMethodName();
    return name.equals("newInstance") || name.equals("invoke");
  }

  /** Whether a frame only calls a default method for a proxy's invocation handler. */
  public static boolean invokesDefaultMethod(StackWalker.StackFrame frame) {
    Class<?> type = frame.getDeclaringClass();
    return (type == InvocationHandler.class || type == Proxy.class)
        && frame.getMethodName().equals("invokeDefault");
  }

  /** Whether a class implements reflection or method handles, and so only passes calls on. */
  public static boolean isDispatcher(Class<?> type) {
    String name = type.getName();
    return name.startsWith("jdk.internal.reflect.")
        || name.startsWith("java.lang.invoke.LambdaForm$")
        || (name.startsWith("java.lang.invoke.") && name.endsWith("$Holder"));
  }
}
