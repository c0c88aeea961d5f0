package io.dogear.image.change.method;

import static java.util.Objects.requireNonNull;
import static org.objectweb.asm.Opcodes.*;

import io.dogear.image.jdk.hotspot.PollHooks;
import java.util.*;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.commons.AnalyzerAdapter;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.*;

/**
 * A method's instructions, numbered from 0 and divided into statements. A <i>statement</i> runs
 * from one point at which the operand stack is empty to the next.
 */
public final class MethodBody {
  final MethodNode method;
  final List<AbstractInsnNode> code = new ArrayList<>();
  private final Map<LabelNode, Integer> labels = new HashMap<>();
  private final List<Integer> lines = new ArrayList<>();
  private final List<Integer> heights = new ArrayList<>();

  /** The first instruction of each statement, and then the number of instructions. */
  private final List<Integer> starts = new ArrayList<>();

  private @Nullable LocalVariables variables;

  /** For a method that was read with expanded frames. */
  public MethodBody(String owner, MethodNode method) {
    this.method = method;
    AnalyzerAdapter types =
        new AnalyzerAdapter(owner, method.access, method.name, method.desc, null);
    int line = -1;
    for (AbstractInsnNode node : method.instructions) {
      if (node instanceof LabelNode label) {
        labels.put(label, code.size());
      } else if (node instanceof LineNumberNode number) {
        line = number.line;
      } else if (node.getOpcode() >= 0) {
        // An old class file has no frames, so the height after a jump is unknown.
        int height = types.stack == null ? 0 : types.stack.size();
        if (height == 0 || (!fallsThrough(code.getLast()) && isHandler(code.size()))) {
          starts.add(code.size());
        }
        heights.add(height);
        lines.add(line);
        code.add(node);
      }
      if (node.getOpcode() != JSR && node.getOpcode() != RET) {
        node.accept(types);
      } else {
        types.visitJumpInsn(GOTO, new LabelNode().getLabel());
      }
    }
    starts.add(code.size());
  }

  private boolean isHandler(int index) {
    return method.tryCatchBlocks.stream()
        .anyMatch(block -> labels.getOrDefault(block.handler, -1) == index);
  }

  /** The instructions, without labels and frames. */
  public List<AbstractInsnNode> instructions() {
    return Collections.unmodifiableList(code);
  }

  /** The source line of an instruction, or -1. */
  public int lineOf(int index) {
    return lines.get(index);
  }

  /** What each instruction does. */
  public List<BytecodeOperation> operations(Remapper names) {
    return code.stream().map(instruction -> BytecodeOperation.of(instruction, names)).toList();
  }

  /** A value that is equal for two bodies if and only if they have the same code. */
  public List<Object> exactly(Remapper names) {
    List<Object> all = new ArrayList<>(operations(names));
    for (int index = 0; index < code.size(); index++) {
      all.add(slotAt(index));
      all.add(targetsOf(index));
    }
    for (TryCatchBlockNode block : method.tryCatchBlocks) {
      all.add(List.of(indexOf(block.start), indexOf(block.end), indexOf(block.handler)));
      all.add(block.type == null ? "" : names.mapType(block.type));
    }
    return all;
  }

  /**
   * The operations that compute what an instruction takes from the stack, with that instruction.
   */
  public List<BytecodeOperation> expressionOf(int index, Remapper names) {
    int first = startOf(statementOf(index));
    // The stack is empty between a condition and the values that it chooses from.
    while (first > 0
        && !targetsOf(first - 1).isEmpty()
        && targetsOf(first - 1).getFirst() >= first) {
      first = startOf(statementOf(first - 1));
    }
    return code.subList(first, index + 1).stream()
        .map(each -> BytecodeOperation.of(each, names))
        .toList();
  }

  LocalVariables variables() {
    if (variables == null) {
      variables = new LocalVariables(this);
    }
    return variables;
  }

  int statements() {
    return starts.size() - 1;
  }

  int startOf(int statement) {
    return starts.get(statement);
  }

  int statementOf(int index) {
    int found = Collections.binarySearch(starts, index);
    return found >= 0 ? found : -found - 2;
  }

  /** How many operand slots are in use before an instruction. */
  int heightAt(int index) {
    return heights.get(index);
  }

  int indexOf(LabelNode label) {
    return requireNonNull(labels.get(label));
  }

  /** The local that an instruction reads or writes, or -1. */
  int slotAt(int index) {
    return switch (code.get(index)) {
      case VarInsnNode access -> access.var;
      case IincInsnNode increment -> increment.var;
      default -> -1;
    };
  }

  boolean isPoll(int index) {
    return code.get(index) instanceof MethodInsnNode call && call.owner.equals(PollHooks.OWNER);
  }

  List<Integer> targetsOf(int index) {
    List<LabelNode> targets = new ArrayList<>();
    switch (code.get(index)) {
      case JumpInsnNode jump -> targets.add(jump.label);
      case TableSwitchInsnNode table -> {
        targets.addAll(table.labels);
        targets.add(table.dflt);
      }
      case LookupSwitchInsnNode lookup -> {
        targets.addAll(lookup.labels);
        targets.add(lookup.dflt);
      }
      default -> {}
    }
    return targets.stream().map(this::indexOf).toList();
  }

  /** How many loops an instruction is in. */
  public int loopsAround(int index) {
    Set<Integer> heads = new HashSet<>();
    for (int jump = index; jump < code.size(); jump++) {
      targetsOf(jump).stream().filter(target -> target <= index).forEach(heads::add);
    }
    return heads.size();
  }

  /** Whether an {@code if} or a {@code switch} decides that an instruction runs. */
  public boolean isConditional(int index) {
    for (int jump = 0; jump < index; jump++) {
      for (int target : targetsOf(jump)) {
        if (target > index && !leavesLoop(jump, target)) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean leavesLoop(int jump, int target) {
    return targetsOf(target - 1).stream().anyMatch(head -> head <= jump);
  }

  /** Whether one instruction may run at some time after another, in one call of the method. */
  public boolean leadsTo(int earlier, int later) {
    BitSet reached = new BitSet();
    for (Deque<Integer> pending = new ArrayDeque<>(List.of(earlier)); !pending.isEmpty(); ) {
      int index = pending.pop();
      List<Integer> next = new ArrayList<>(targetsOf(index));
      if (fallsThrough(code.get(index)) && index + 1 < code.size()) {
        next.add(index + 1);
      }
      for (TryCatchBlockNode block : method.tryCatchBlocks) {
        if (indexOf(block.start) <= index && index < indexOf(block.end)) {
          next.add(indexOf(block.handler));
        }
      }
      for (int each : next) {
        if (!reached.get(each)) {
          reached.set(each);
          pending.add(each);
        }
      }
    }
    return reached.get(later);
  }

  static boolean fallsThrough(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    return opcode != GOTO && opcode != ATHROW && (opcode < RET || opcode > RETURN);
  }
}
