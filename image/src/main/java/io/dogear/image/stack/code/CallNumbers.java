package io.dogear.image.stack.code;

import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.INVOKEDYNAMIC;

import io.dogear.image.jdk.hotspot.PollHooks;
import io.dogear.image.loader.MethodScanner;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;

/** Numbers the calls of one method, original or copy, in the order of its code. */
public final class CallNumbers {
  /** The instruction is not a plain call. */
  public static final int NONE = Integer.MIN_VALUE;

  /** The instruction is the one by which a copy enters the next saved frame. */
  public static final int ENTRY = Integer.MIN_VALUE + 1;

  /** The number of the first {@code invokedynamic} of a method. */
  private static final int FIRST_DYNAMIC = 1 << 16;

  private int dynamicCalls;
  private int calls;
  private int polls;

  CallNumbers() {}

  int next(String owner, String name, String descriptor) {
    if (owner.equals(BytecodeEmitter.REENTRY)) {
      return NONE;
    } else if (owner.equals(DynamicCall.OWNER)) {
      return FIRST_DYNAMIC + dynamicCalls++;
    } else if (owner.equals(PollHooks.OWNER) && !name.equals("nanoTime")) {
      return --polls;
    }
    return ResumeTransformer.isCopy(descriptor) ? ENTRY : calls++;
  }

  /** The {@link CallLocation#call} at an offset, or else {@link #NONE} or {@link #ENTRY}. */
  public static int at(byte[] classFile, String method, String descriptor, int offset) {
    MethodScanner scanner = new MethodScanner(classFile);
    CallNumbers numbers = new CallNumbers();
    int[] found = {NONE};
    MethodVisitor finder =
        new MethodVisitor(ASM9) {
          @Override
          public void visitMethodInsn(
              int opcode, String owner, String name, String called, boolean isInterface) {
            int number = numbers.next(owner, name, called);
            if (scanner.offset() == offset) {
              found[0] = number;
            }
          }

          @Override
          public void visitInvokeDynamicInsn(
              String name, String called, Handle bootstrap, Object... arguments) {
            visitMethodInsn(INVOKEDYNAMIC, DynamicCall.OWNER, name, called, false);
          }
        };
    scanner.scan(method, descriptor, finder, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    return found[0];
  }
}
