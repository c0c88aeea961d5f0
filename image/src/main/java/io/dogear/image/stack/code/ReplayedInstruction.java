package io.dogear.image.stack.code;

import static org.objectweb.asm.Opcodes.MONITORENTER;

import io.dogear.base.failure.RetryAtNextCallException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * An original instruction that a copy executes while it is being entered: each lock that the frame
 * holds, each object that awaits its constructor, and at last the call.
 *
 * <p>The original instruction must run, not one like it. The verifier knows an unconstructed object
 * by its {@code new}, and HotSpot compiles no method in which two {@code monitorenter} instructions
 * lead to one {@code monitorexit}.
 *
 * @param instruction the instruction
 * @param types the slots that the copy must have filled when it gets there
 * @param handlers the instruction's exception handlers
 * @param lock for a {@code monitorenter}, the local that keeps its object, and otherwise -1
 */
record ReplayedInstruction(
    AbstractInsnNode instruction, SlotTypes types, List<TryCatchBlockNode> handlers, int lock) {

  /** The instructions to execute on the way to a call, in order. */
  static List<ReplayedInstruction> to(MethodInsnNode call, MethodCode code, CallLocation site) {
    SlotTypes during = code.during(call);
    Set<AbstractInsnNode> passed = new LinkedHashSet<>(code.flow.locksHeldAt(call));
    for (int position : during.positions()) {
      if (during.at(position) instanceof AbstractInsnNode allocation) {
        passed.add(allocation);
      }
    }
    List<ReplayedInstruction> path = new ArrayList<>();
    for (AbstractInsnNode instruction : passed) {
      int lock = instruction.getOpcode() == MONITORENTER ? lockOf(instruction, site) : -1;
      path.add(
          new ReplayedInstruction(
              instruction, code.before(instruction), code.flow.handlersOf(instruction), lock));
    }
    path.sort(Comparator.comparingInt(step -> code.method.instructions.indexOf(step.instruction)));
    path.add(new ReplayedInstruction(call, during, code.flow.handlersOf(call), -1));
    return path;
  }

  /** Compilers store or load the object's local just before they lock it. */
  private static int lockOf(AbstractInsnNode monitorEnter, CallLocation site) {
    AbstractInsnNode earlier = monitorEnter.getPrevious();
    while (earlier.getOpcode() < 0) {
      earlier = earlier.getPrevious();
    }
    if (earlier instanceof VarInsnNode access) {
      return access.var;
    }
    throw new RetryAtNextCallException(
        site.where() + " holds a lock on an object that is in none of its locals");
  }
}
