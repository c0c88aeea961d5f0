package io.dogear.image.stack.code;

import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_STRICT;
import static org.objectweb.asm.Opcodes.ACC_SYNCHRONIZED;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.ARETURN;
import static org.objectweb.asm.Opcodes.ATHROW;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.GOTO;
import static org.objectweb.asm.Opcodes.IFNULL;
import static org.objectweb.asm.Opcodes.POP;
import static org.objectweb.asm.Opcodes.POP2;
import static org.objectweb.asm.Opcodes.UNINITIALIZED_THIS;
import static org.objectweb.asm.Opcodes.V1_6;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/**
 * Turns a method into a copy that starts at one of its calls.
 *
 * <p>The copy hops from one {@link ReplayedInstruction} to the next, loads the saved values, runs
 * the next saved frame in place of the call, and goes on in the original code, which keeps its
 * locals and its sequence of calls. Only forward jumps are added, as the verifier of old classes
 * demands.
 *
 * <p>A constructor's copy is a constructor, so that it has the same name and may set final fields.
 * It is run on an object that exists. If {@code super} has been called, the verifier must not see a
 * second call, and so would allow no return: the copy ends by throwing {@link
 * ReentryCursor.Constructed}.
 */
final class MethodCopy {
  private static final int EXTRA_OPERANDS = 4;

  private final MethodCode source;
  private final MethodNode method;
  private final InsnList code;
  private final MethodInsnNode call;
  private final List<ReplayedInstruction> path;
  private final Set<Integer> saved = new HashSet<>();
  private final CopyFrames frames = new CopyFrames();
  private final boolean constructor;
  private final boolean pastSuper;

  /** Holds the {@link ReentryCursor} while the copy is being entered, and null afterwards. */
  private final int cursor;

  MethodCopy(MethodCode source, CallLocation site) {
    this.source = source;
    this.method = source.method;
    this.code = method.instructions;
    this.call = source.callAt(site);
    this.path = ReplayedInstruction.to(call, source, site);
    this.constructor = site.inConstructor();
    this.pastSuper = constructor && !source.during(call).isBeforeSuper();
    this.cursor = method.maxLocals;
    for (int position : source.during(call).positions()) {
      if (FrameLayout.isSaved(source, call, position)) {
        saved.add(position);
      }
    }
  }

  /** Makes the copy, with these parameters last to tell it from others of its name. */
  MethodNode build(String padding) {
    boolean locksReceiver = (method.access & (ACC_SYNCHRONIZED | ACC_STATIC)) == ACC_SYNCHRONIZED;
    boolean hasReceiver = constructor || locksReceiver;
    LabelNode afterCall = new LabelNode();
    code.insert(call, frames.of(source.after(call)));
    code.insert(call, afterCall);
    replaceReturns();
    if (pastSuper) {
      cutOffSuperCalls();
    }
    addHops(afterCall);
    frames.finish(
        code,
        cursor,
        pastSuper
            ? List.of(BytecodeEmitter.REENTRY, UNINITIALIZED_THIS)
            : List.of(BytecodeEmitter.REENTRY));
    if (source.classVersion < V1_6) {
      CopyFrames.strip(code);
    }
    String parameters =
        (hasReceiver ? "" : BytecodeEmitter.OBJECT) + "L" + BytecodeEmitter.REENTRY + ";" + padding;
    MethodNode copy =
        new MethodNode(
            (method.access & (ACC_SYNCHRONIZED | ACC_STRICT))
                | (ACC_PRIVATE | ACC_SYNTHETIC)
                | (hasReceiver ? 0 : ACC_STATIC),
            method.name,
            "(" + parameters + ")" + (constructor ? "V" : BytecodeEmitter.OBJECT),
            null,
            null);
    copy.instructions = code;
    copy.tryCatchBlocks = method.tryCatchBlocks;
    copy.localVariables = method.localVariables;
    copy.maxStack = method.maxStack + EXTRA_OPERANDS;
    copy.maxLocals =
        Math.max(spillOf(path.size()), Type.getArgumentsAndReturnSizes(copy.desc) >> 2);
    return copy;
  }

  private void replaceReturns() {
    if (constructor && !pastSuper) {
      return;
    }
    LabelNode exit = new LabelNode();
    for (AbstractInsnNode instruction : code.toArray()) {
      if (ControlFlow.returns(instruction)) {
        BytecodeEmitter out = new BytecodeEmitter(cursor);
        if (constructor) {
          out.add(new JumpInsnNode(GOTO, exit));
        } else {
          out.box(Type.getReturnType(method.desc));
          out.op(ARETURN);
        }
        code.insert(instruction, out.code);
        code.remove(instruction);
      }
    }
    if (constructor) {
      BytecodeEmitter out = new BytecodeEmitter(cursor);
      out.add(exit);
      out.add(frames.of(new SlotTypes(List.of(), List.of())));
      out.constructed();
      out.op(ATHROW);
      code.add(out.code);
    }
  }

  /** The code up to {@code super(...)} is dead, and its types must not flow into the rest. */
  private void cutOffSuperCalls() {
    for (MethodInsnNode other : source.calls) {
      if (other.name.equals("<init>") && source.receiverOf(other).equals(UNINITIALIZED_THIS)) {
        BytecodeEmitter out = new BytecodeEmitter(cursor);
        out.op(ACONST_NULL);
        out.op(ATHROW);
        out.add(frames.of(source.after(other)));
        code.insert(other, out.code);
      }
    }
  }

  private void addHops(LabelNode afterCall) {
    List<LabelNode> targets = new ArrayList<>();
    for (ReplayedInstruction step : path.subList(0, path.size() - 1)) {
      targets.add(landBefore(step));
    }
    targets.add(afterCall);

    BytecodeEmitter entry = new BytecodeEmitter(cursor);
    entry.loadReference(1);
    entry.storeReference(cursor);
    if (pastSuper) {
      entry.loadReference(0);
      entry.storeReference(cursor + 1);
    }
    hop(entry, 0, targets.getFirst());
    entry.add(frames.of(source.atEntry));
    code.insert(entry.code);

    for (int i = 1; i < path.size(); i++) {
      AbstractInsnNode passed = path.get(i - 1).instruction();
      LabelNode goOn = new LabelNode();
      BytecodeEmitter out = new BytecodeEmitter(cursor);
      out.loadReference(cursor);
      out.add(new JumpInsnNode(IFNULL, goOn));
      spill(out, source.after(passed));
      hop(out, i, targets.get(i));
      out.add(goOn);
      out.add(frames.of(source.after(passed)));
      code.insert(passed, out.code);
    }
  }

  /** A lock's local is stored anew, so that HotSpot sees that it holds what is locked. */
  private LabelNode landBefore(ReplayedInstruction step) {
    BytecodeEmitter out = new BytecodeEmitter(cursor);
    LabelNode target = out.label();
    out.add(frames.of(step.types()));
    if (step.lock() >= 0) {
      out.op(DUP);
      out.storeReference(step.lock());
    }
    code.insertBefore(step.instruction(), out.code);
    return target;
  }

  /** Empties the operand stack, and keeps each unconstructed object in a local of its own. */
  private void spill(BytecodeEmitter out, SlotTypes types) {
    for (int position : types.positions().reversed()) {
      Object type = types.at(position);
      int index = indexOf(type);
      if (index >= 0) {
        if (position >= 0) {
          out.loadReference(position);
        }
        out.storeReference(spillOf(index));
      } else if (position < 0) {
        out.op(SlotTypes.kindOf(type).getSize() == 2 ? POP2 : POP);
      }
    }
  }

  /**
   * Fills the slots for a step of the path and jumps there. Only the last step needs real values.
   */
  private void hop(BytecodeEmitter out, int index, LabelNode target) {
    ReplayedInstruction step = path.get(index);
    SlotTypes types = step.types();
    boolean last = index == path.size() - 1;
    List<Integer> open = new ArrayList<>(types.positions());
    for (ReplayedInstruction passed : path.subList(0, index)) {
      if (passed.lock() >= 0) {
        open.remove(Integer.valueOf(passed.lock()));
      }
    }
    // The handlers below expect typed locals from their first instruction on.
    for (int position : open) {
      if (position >= 0) {
        pushUnsaved(out, types.at(position));
        out.store(types.at(position), position);
      }
    }
    LabelNode start = out.label();
    addLineOf(call, out, start);
    for (int position : open) {
      Object type = types.at(position);
      if (last && saved.contains(position)) {
        out.saved(type, position);
        if (position >= 0) {
          out.store(type, position);
        }
      } else if (step.lock() >= 0 && position == -types.operands().size()) {
        out.saved(type, step.lock());
      } else if (position < 0) {
        pushUnsaved(out, type);
      }
    }
    if (last) {
      out.enterNext(Type.getReturnType(call.desc));
    }
    out.add(new JumpInsnNode(GOTO, target));
    LabelNode end = out.label();
    for (TryCatchBlockNode block : step.handlers().reversed()) {
      method.tryCatchBlocks.addFirst(new TryCatchBlockNode(start, end, block.handler, block.type));
    }
    if (index > 0) {
      addLineOf(path.get(index - 1).instruction(), out, end);
    }
  }

  private void pushUnsaved(BytecodeEmitter out, Object type) {
    int index = indexOf(type);
    if (index >= 0) {
      out.loadReference(spillOf(index));
    } else if (type.equals(UNINITIALIZED_THIS)) {
      out.loadReference(0);
    } else {
      out.placeholder(type);
    }
  }

  /** Makes stack traces show an instruction's line from a label on. */
  private static void addLineOf(AbstractInsnNode instruction, BytecodeEmitter out, LabelNode at) {
    for (AbstractInsnNode node = instruction; node != null; node = node.getPrevious()) {
      if (node instanceof LineNumberNode line) {
        out.add(new LineNumberNode(line.line, at));
        return;
      }
    }
  }

  /** The step that allocates the unconstructed object of this type, or -1. */
  private int indexOf(Object type) {
    for (int i = 0; i < path.size(); i++) {
      if (path.get(i).instruction().equals(type)) {
        return i;
      }
    }
    return -1;
  }

  private int spillOf(int step) {
    return cursor + 2 + step;
  }
}
