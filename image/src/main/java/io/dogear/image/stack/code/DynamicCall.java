package io.dogear.image.stack.code;

import static org.objectweb.asm.Opcodes.INVOKEDYNAMIC;

import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** An {@code invokedynamic} in the shape of the other calls, so that a frame can wait at it. */
final class DynamicCall extends MethodInsnNode {
  /** Stands for the owner, which such a call lacks. No class has this name. */
  static final String OWNER = "[dynamic]";

  private final InvokeDynamicInsnNode instruction;

  private DynamicCall(InvokeDynamicInsnNode instruction) {
    super(INVOKEDYNAMIC, OWNER, instruction.name, instruction.desc, false);
    this.instruction = instruction;
  }

  /** Replaces each {@code invokedynamic} of a method. The method's code stays the same. */
  static void replaceIn(MethodNode method) {
    for (AbstractInsnNode node : method.instructions.toArray()) {
      if (node instanceof InvokeDynamicInsnNode dynamic) {
        method.instructions.set(node, new DynamicCall(dynamic));
      }
    }
  }

  @Override
  public void accept(MethodVisitor visitor) {
    instruction.accept(visitor);
  }
}
