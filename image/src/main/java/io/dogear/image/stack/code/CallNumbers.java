package io.dogear.image.stack.code;

import static org.objectweb.asm.Opcodes.ASM9;

import io.dogear.image.loader.MethodScanner;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.MethodVisitor;

/** Maps an offset in a method as the JVM runs it, original or copy, to an original call. */
public final class CallNumbers extends MethodVisitor {
  /** The instruction is not a plain call. */
  public static final int NONE = -1;

  /** The instruction is the one by which a copy enters the next saved frame. */
  public static final int ENTRY = -2;

  private final MethodScanner scanner;
  private final int wantedOffset;
  private int calls;
  private int found = NONE;

  private CallNumbers(MethodScanner scanner, int wantedOffset) {
    super(ASM9);
    this.scanner = scanner;
    this.wantedOffset = wantedOffset;
  }

  /** The {@link CallLocation#call} at an offset, or else {@link #NONE} or {@link #ENTRY}. */
  public static int at(byte[] classFile, String method, String descriptor, int offset) {
    CallNumbers counter = new CallNumbers(new MethodScanner(classFile), offset);
    counter.scanner.scan(
        method, descriptor, counter, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    return counter.found;
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    if (!owner.equals(BytecodeEmitter.REENTRY)) {
      int number = ResumeTransformer.isCopy(descriptor) ? ENTRY : calls++;
      if (scanner.offset() == wantedOffset) {
        found = number;
      }
    }
  }
}
