package io.dogear.image.stack.code;

import static org.objectweb.asm.Opcodes.ASM9;

import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;

/** Maps an offset in a method as the JVM runs it, original or copy, to an original call. */
public final class CallNumbers extends ClassReader {
  /** The instruction is not a plain call. */
  public static final int NONE = -1;

  /** The instruction is the one by which a copy enters the next saved frame. */
  public static final int ENTRY = -2;

  private int offset;
  private int found = NONE;

  private CallNumbers(byte[] classFile) {
    super(classFile);
  }

  /** The {@link CallLocation#call} at an offset, or else {@link #NONE} or {@link #ENTRY}. */
  public static int at(byte[] classFile, String method, String descriptor, int offset) {
    CallNumbers reader = new CallNumbers(classFile);
    reader.accept(
        new ClassVisitor(ASM9) {
          @Override
          public @Nullable MethodVisitor visitMethod(
              int access,
              String name,
              String declared,
              @Nullable String signature,
              String @Nullable [] exceptions) {
            boolean wanted = name.equals(method) && declared.equals(descriptor);
            return wanted ? reader.new Counter(offset) : null;
          }
        },
        SKIP_DEBUG | SKIP_FRAMES);
    return reader.found;
  }

  @Override
  protected void readBytecodeInstructionOffset(int instructionOffset) {
    offset = instructionOffset;
  }

  private final class Counter extends MethodVisitor {
    private final int wanted;
    private int calls;

    Counter(int wanted) {
      super(ASM9);
      this.wanted = wanted;
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      if (!owner.equals(BytecodeEmitter.REENTRY)) {
        int number = ResumeTransformer.isCopy(descriptor) ? ENTRY : calls++;
        if (offset == wanted) {
          found = number;
        }
      }
    }
  }
}
