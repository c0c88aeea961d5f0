package io.dogear.image.stack.code;

import static org.objectweb.asm.Opcodes.DOUBLE;
import static org.objectweb.asm.Opcodes.FLOAT;
import static org.objectweb.asm.Opcodes.INTEGER;
import static org.objectweb.asm.Opcodes.LONG;
import static org.objectweb.asm.Opcodes.TOP;
import static org.objectweb.asm.Opcodes.UNINITIALIZED_THIS;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Type;

/**
 * The verifier's types of a frame's slots at one point. Each is one of ASM's frame constants, an
 * internal name, or the {@code new} instruction of an object that awaits its constructor. The
 * second slot of a long or double is TOP.
 *
 * <p>A <i>position</i> names a slot: local n is n, and operand n from the bottom is -1 - n.
 */
record SlotTypes(List<Object> locals, List<Object> operands) {
  private static final Type OBJECT = Type.getType(Object.class);

  /** The type at a position. */
  Object at(int position) {
    return position >= 0 ? locals.get(position) : operands.get(-1 - position);
  }

  /** The positions that hold a value: locals upwards, then operands from the bottom. */
  List<Integer> positions() {
    List<Integer> positions = new ArrayList<>();
    for (int i = 0; i < locals.size() + operands.size(); i++) {
      int position = i < locals.size() ? i : locals.size() - 1 - i;
      if (!at(position).equals(TOP)) {
        positions.add(position);
      }
    }
    return positions;
  }

  /** The same without the topmost operand slots. */
  SlotTypes dropping(int slots) {
    return new SlotTypes(locals, operands.subList(0, operands.size() - slots));
  }

  /** Whether this is a constructor that has not yet called {@code super} or {@code this}. */
  boolean isBeforeSuper() {
    return locals.contains(UNINITIALIZED_THIS);
  }

  /** The type by which instructions load and store a slot: a primitive, or Object. */
  static Type kindOf(Object slotType) {
    if (slotType.equals(INTEGER)) {
      return Type.INT_TYPE;
    } else if (slotType.equals(LONG)) {
      return Type.LONG_TYPE;
    } else if (slotType.equals(FLOAT)) {
      return Type.FLOAT_TYPE;
    }
    return slotType.equals(DOUBLE) ? Type.DOUBLE_TYPE : OBJECT;
  }
}
