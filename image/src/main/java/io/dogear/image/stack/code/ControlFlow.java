package io.dogear.image.stack.code;

import static org.objectweb.asm.Opcodes.ATHROW;
import static org.objectweb.asm.Opcodes.GOTO;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.ISTORE;
import static org.objectweb.asm.Opcodes.MONITORENTER;
import static org.objectweb.asm.Opcodes.MONITOREXIT;
import static org.objectweb.asm.Opcodes.RETURN;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Questions about the paths through a method. They must be asked before the method is changed. */
final class ControlFlow {
  private final MethodNode method;
  private final InsnList code;

  ControlFlow(MethodNode method) {
    this.method = method;
    this.code = method.instructions;
  }

  /** The handlers that an instruction can reach, in the order in which they are tried. */
  List<TryCatchBlockNode> handlersOf(AbstractInsnNode instruction) {
    List<TryCatchBlockNode> handlers = new ArrayList<>();
    if (instruction.getOpcode() < 0) {
      return handlers;
    }
    int index = code.indexOf(instruction);
    for (TryCatchBlockNode block : method.tryCatchBlocks) {
      if (code.indexOf(block.start) <= index && index < code.indexOf(block.end)) {
        handlers.add(block);
        if (block.type == null) {
          break;
        }
      }
    }
    return handlers;
  }

  /** Whether some path from an instruction reads a local before it writes it. */
  boolean isLive(int local, AbstractInsnNode from) {
    BitSet seen = new BitSet();
    Deque<AbstractInsnNode> pending = new ArrayDeque<>(List.of(from));
    while (!pending.isEmpty()) {
      AbstractInsnNode instruction = pending.pop();
      int index = code.indexOf(instruction);
      if (seen.get(index)) {
        continue;
      }
      seen.set(index);
      boolean uses = instruction instanceof VarInsnNode access && access.var == local;
      if ((uses && instruction.getOpcode() < ISTORE)
          || (instruction instanceof IincInsnNode increment && increment.var == local)) {
        return true;
      }
      for (TryCatchBlockNode block : handlersOf(instruction)) {
        pending.push(block.handler);
      }
      if (!uses) {
        pending.addAll(successorsOf(instruction));
      }
    }
    return false;
  }

  /**
   * The {@code monitorenter} instructions whose locks are held at an instruction, outermost first.
   */
  List<AbstractInsnNode> locksHeldAt(AbstractInsnNode target) {
    record Step(AbstractInsnNode instruction, List<AbstractInsnNode> held) {}
    BitSet seen = new BitSet();
    Deque<Step> pending = new ArrayDeque<>(List.of(new Step(code.getFirst(), List.of())));
    while (!pending.isEmpty()) {
      Step step = pending.pop();
      AbstractInsnNode instruction = step.instruction();
      List<AbstractInsnNode> held = step.held();
      int index = code.indexOf(instruction);
      if (instruction.equals(target)) {
        return held;
      } else if (seen.get(index)) {
        continue;
      }
      seen.set(index);
      for (TryCatchBlockNode block : handlersOf(instruction)) {
        pending.addLast(new Step(block.handler, held));
      }
      if (instruction.getOpcode() == MONITORENTER) {
        held = new ArrayList<>(held);
        held.add(instruction);
      } else if (instruction.getOpcode() == MONITOREXIT && !held.isEmpty()) {
        held = held.subList(0, held.size() - 1);
      }
      for (AbstractInsnNode next : successorsOf(instruction)) {
        pending.push(new Step(next, held));
      }
    }
    return List.of();
  }

  /** Whether an instruction is one of the returns. */
  static boolean returns(AbstractInsnNode instruction) {
    return instruction.getOpcode() >= IRETURN && instruction.getOpcode() <= RETURN;
  }

  private static List<AbstractInsnNode> successorsOf(AbstractInsnNode instruction) {
    List<AbstractInsnNode> successors = new ArrayList<>(2);
    if (instruction instanceof TableSwitchInsnNode table) {
      successors.add(table.dflt);
      successors.addAll(table.labels);
    } else if (instruction instanceof LookupSwitchInsnNode lookup) {
      successors.add(lookup.dflt);
      successors.addAll(lookup.labels);
    } else {
      if (instruction instanceof JumpInsnNode jump) {
        successors.add(jump.label);
      }
      int opcode = instruction.getOpcode();
      if (opcode != GOTO && opcode != ATHROW && !returns(instruction)) {
        successors.add(instruction.getNext());
      }
    }
    return successors;
  }
}
