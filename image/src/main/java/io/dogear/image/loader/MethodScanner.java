package io.dogear.image.loader;

import static org.objectweb.asm.Opcodes.ASM9;

import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;

/** Shows one method of a class file to a visitor, which can ask for each instruction's offset. */
public final class MethodScanner extends ClassReader {
  private int offset;

  public MethodScanner(byte[] classFile) {
    super(classFile);
  }

  /** Visits a method, with the options of {@link ClassReader}, and returns its access flags. */
  public int scan(String method, String descriptor, MethodVisitor visitor, int options) {
    int[] flags = {0};
    accept(
        new ClassVisitor(ASM9) {
          @Override
          public @Nullable MethodVisitor visitMethod(
              int access,
              String name,
              String declared,
              @Nullable String signature,
              String @Nullable [] exceptions) {
            if (!name.equals(method) || !declared.equals(descriptor)) {
              return null;
            }
            flags[0] = access;
            return visitor;
          }
        },
        options);
    return flags[0];
  }

  /** The offset of the instruction that is being visited. */
  public int offset() {
    return offset;
  }

  @Override
  protected void readBytecodeInstructionOffset(int instructionOffset) {
    offset = instructionOffset;
  }
}
