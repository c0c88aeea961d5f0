package io.dogear.image.stack.code;

import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ASTORE;
import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.DCONST_0;
import static org.objectweb.asm.Opcodes.FCONST_0;
import static org.objectweb.asm.Opcodes.ICONST_0;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.ISTORE;
import static org.objectweb.asm.Opcodes.LCONST_0;
import static org.objectweb.asm.Opcodes.POP;

import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Writes a run of instructions, among them all the calls that a copy makes to {@link
 * ReentryCursor}.
 */
final class BytecodeEmitter {
  static final String REENTRY = Type.getInternalName(ReentryCursor.class);
  static final String OBJECT = "Ljava/lang/Object;";
  private static final String HANDLE = "java/lang/invoke/MethodHandle";

  final InsnList code = new InsnList();
  private final int cursor;

  /** Writes for a method that has its {@link ReentryCursor} in this local. */
  BytecodeEmitter(int cursor) {
    this.cursor = cursor;
  }

  void add(AbstractInsnNode instruction) {
    code.add(instruction);
  }

  void op(int opcode) {
    add(new InsnNode(opcode));
  }

  LabelNode label() {
    LabelNode label = new LabelNode();
    add(label);
    return label;
  }

  void loadReference(int local) {
    add(new VarInsnNode(ALOAD, local));
  }

  void storeReference(int local) {
    add(new VarInsnNode(ASTORE, local));
  }

  void store(Object slotType, int local) {
    add(new VarInsnNode(SlotTypes.kindOf(slotType).getOpcode(ISTORE), local));
  }

  /** Pushes a zero or null that passes for a value of this type. */
  void placeholder(Object slotType) {
    op(
        switch (SlotTypes.kindOf(slotType).getSort()) {
          case Type.INT -> ICONST_0;
          case Type.LONG -> LCONST_0;
          case Type.FLOAT -> FCONST_0;
          case Type.DOUBLE -> DCONST_0;
          default -> ACONST_NULL;
        });
  }

  /** Pushes the value that was saved at a position. */
  void saved(Object slotType, int position) {
    Type kind = SlotTypes.kindOf(slotType);
    loadReference(cursor);
    add(new LdcInsnNode(position));
    if (slotType instanceof String type) {
      call(INVOKEVIRTUAL, "objectAt", "(I)" + OBJECT);
      add(new TypeInsnNode(CHECKCAST, type));
    } else {
      call(INVOKEVIRTUAL, kind.getClassName() + "At", "(I)" + kind.getDescriptor());
    }
  }

  /** Runs the next frame, pushes its result as this type, and leaves the cursor's local null. */
  void enterNext(Type result) {
    loadReference(cursor);
    call(INVOKEVIRTUAL, "next", "()L" + HANDLE + ";");
    loadReference(cursor);
    call(INVOKEVIRTUAL, "self", "()" + OBJECT);
    loadReference(cursor);
    op(ACONST_NULL);
    storeReference(cursor);
    String descriptor = "(" + OBJECT + "L" + REENTRY + ";)" + OBJECT;
    add(new MethodInsnNode(INVOKEVIRTUAL, HANDLE, "invokeExact", descriptor));
    if (result.getSort() == Type.VOID) {
      op(POP);
    } else if (result.getSort() >= Type.ARRAY) {
      add(new TypeInsnNode(CHECKCAST, result.getInternalName()));
    } else {
      Type kind = result.getSort() <= Type.INT ? Type.INT_TYPE : result;
      call(INVOKESTATIC, kind.getClassName() + "Of", "(" + OBJECT + ")" + kind.getDescriptor());
    }
  }

  /** Turns a result of this type, or the lack of one, into an object. */
  void box(Type result) {
    if (result.getSort() == Type.VOID) {
      op(ACONST_NULL);
    } else if (result.getSort() <= Type.INT) {
      add(new LdcInsnNode((int) result.getDescriptor().charAt(0)));
      call(INVOKESTATIC, "box", "(IC)" + OBJECT);
    } else if (result.getSort() < Type.ARRAY) {
      call(INVOKESTATIC, "box", "(" + result.getDescriptor() + ")" + OBJECT);
    }
  }

  /** Pushes what ends the copy of a constructor. */
  void constructed() {
    call(INVOKESTATIC, "constructed", "()Ljava/lang/Throwable;");
  }

  private void call(int opcode, String name, String descriptor) {
    add(new MethodInsnNode(opcode, REENTRY, name, descriptor));
  }
}
