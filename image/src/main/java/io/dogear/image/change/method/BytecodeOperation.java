package io.dogear.image.change.method;

import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.*;

/**
 * What an instruction does, apart from which local it uses and where it jumps. It does not depend
 * on the constant pool, so instructions of different class files can be compared.
 */
public record BytecodeOperation(int opcode, List<Object> operands) {
  private static final BytecodeOperation ANY_CONSTANT = new BytecodeOperation(LDC, List.of());
  private static final BytecodeOperation ANY_ARITHMETIC = new BytecodeOperation(IADD, List.of());
  private static final BytecodeOperation ANY_TEST = new BytecodeOperation(IFEQ, List.of());

  /** Describes an instruction, with the classes and methods that it names renamed. */
  static BytecodeOperation of(AbstractInsnNode instruction, Remapper names) {
    List<Object> operands =
        switch (instruction) {
          case IntInsnNode number -> List.of(number.operand);
          case IincInsnNode increment -> List.of(increment.incr);
          case LdcInsnNode constant -> List.of(names.mapValue(constant.cst));
          case TypeInsnNode type -> List.of(names.mapType(type.desc));
          case MultiANewArrayInsnNode array -> List.of(names.mapDesc(array.desc), array.dims);
          case TableSwitchInsnNode table -> List.of(table.min, table.max);
          case LookupSwitchInsnNode lookup -> List.copyOf(lookup.keys);
          case FieldInsnNode field ->
              List.of(
                  names.mapType(field.owner),
                  names.mapFieldName(field.owner, field.name, field.desc),
                  names.mapDesc(field.desc));
          case MethodInsnNode call ->
              List.of(
                  names.mapType(call.owner),
                  names.mapMethodName(call.owner, call.name, call.desc),
                  names.mapMethodDesc(call.desc));
          case InvokeDynamicInsnNode call -> {
            List<Object> all = new ArrayList<>();
            all.addAll(
                List.of(call.name, names.mapMethodDesc(call.desc), names.mapValue(call.bsm)));
            Arrays.stream(call.bsmArgs).map(names::mapValue).forEach(all::add);
            yield all;
          }
          default -> List.of();
        };
    return new BytecodeOperation(instruction.getOpcode(), operands);
  }

  /** The operation without its constants and its operator, which is what a small edit changes. */
  BytecodeOperation outline() {
    if (opcode >= ICONST_M1 && opcode <= LDC) {
      return ANY_CONSTANT;
    } else if (opcode >= IADD && opcode <= LXOR) {
      return ANY_ARITHMETIC;
    } else if (opcode >= IFEQ && opcode <= IFNONNULL && isTest()) {
      return ANY_TEST;
    } else if (opcode == IINC) {
      return new BytecodeOperation(IINC, List.of());
    } else if (opcode == INVOKEDYNAMIC) {
      return new BytecodeOperation(opcode, operands.subList(0, 2));
    }
    return this;
  }

  private boolean isTest() {
    return opcode <= IF_ACMPNE || opcode >= IFNULL;
  }

  /** Whether the operation calls a method or stores a value. */
  boolean hasEffect() {
    return (opcode >= ISTORE && opcode <= SASTORE)
        || opcode == IINC
        || opcode == PUTSTATIC
        || (opcode >= PUTFIELD && opcode <= INVOKEINTERFACE);
  }
}
