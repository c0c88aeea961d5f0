package io.dogear.image.change.method;

import static org.objectweb.asm.Opcodes.*;

import java.util.*;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.*;

/**
 * A method's variables, found without debug information. A compiler reuses a slot, so a variable is
 * a live range: the stores and loads of a slot that are joined by a value's path from one to the
 * other. Its number is the index of one of those instructions.
 */
final class LocalVariables {
  static final int NONE = -1;

  private final MethodBody body;
  private final int[] parents;

  /** For each slot, a load that the slot's value before each instruction reaches, or NONE. */
  private final Map<Integer, int[]> readers = new HashMap<>();

  private final Map<Integer, LocalVariableNode> declarations = new HashMap<>();

  LocalVariables(MethodBody body) {
    this.body = body;
    int size = body.code.size();
    parents = new int[size];
    Arrays.setAll(parents, index -> index);
    List<List<Integer>> flowsFrom = new ArrayList<>();
    List<List<Integer>> thrownFrom = new ArrayList<>();
    for (int index = 0; index <= size; index++) {
      flowsFrom.add(new ArrayList<>(1));
      thrownFrom.add(new ArrayList<>(0));
    }
    for (int index = 0; index < size; index++) {
      for (int target : body.targetsOf(index)) {
        flowsFrom.get(target).add(index);
      }
      if (MethodBody.fallsThrough(body.code.get(index))) {
        flowsFrom.get(index + 1).add(index);
      }
    }
    for (TryCatchBlockNode block : body.method.tryCatchBlocks) {
      for (int index = body.indexOf(block.start); index < body.indexOf(block.end); index++) {
        thrownFrom.get(body.indexOf(block.handler)).add(index);
      }
    }
    for (int index = 0; index < size; index++) {
      if (body.slotAt(index) >= 0 && !isStore(index)) {
        traceBack(index, flowsFrom, thrownFrom);
      }
    }
    findDeclarations();
  }

  private void traceBack(int load, List<List<Integer>> flowsFrom, List<List<Integer>> thrownFrom) {
    int slot = body.slotAt(load);
    int[] reader = readers.computeIfAbsent(slot, _ -> filled(parents.length));
    Deque<Integer> pending = new ArrayDeque<>(List.of(load));
    while (!pending.isEmpty()) {
      int index = pending.pop();
      if (reader[index] != NONE) {
        join(load, reader[index]);
        continue;
      }
      reader[index] = load;
      pending.addAll(thrownFrom.get(index));
      for (int earlier : flowsFrom.get(index)) {
        if (body.slotAt(earlier) == slot && isStore(earlier)) {
          join(load, earlier);
        } else {
          pending.push(earlier);
        }
      }
    }
  }

  private void findDeclarations() {
    for (LocalVariableNode declared :
        Objects.requireNonNullElse(body.method.localVariables, List.<LocalVariableNode>of())) {
      // A variable's scope begins after its first store.
      int start = body.indexOf(declared.start);
      int first = start > 0 && isStore(start - 1) ? start - 1 : start;
      for (int index = first; index < body.indexOf(declared.end); index++) {
        if (body.slotAt(index) == declared.index) {
          declarations.put(root(index), declared);
        }
      }
    }
  }

  /** The variable that an instruction reads or writes, or {@link #NONE}. */
  int at(int index) {
    return body.slotAt(index) < 0 ? NONE : root(index);
  }

  /**
   * The variable whose value is in a slot before an instruction, or {@link #NONE} if it is dead.
   */
  int liveAt(int slot, int index) {
    int[] reader = readers.get(slot);
    return reader == null || reader[index] == NONE ? NONE : root(reader[index]);
  }

  /** The slots whose values at the method's entry are used. */
  List<Integer> parameterSlots() {
    return readers.keySet().stream().filter(slot -> liveAt(slot, 0) != NONE).toList();
  }

  /** A variable's entry in the debug information, if it has one. */
  @Nullable LocalVariableNode declarationOf(int variable) {
    return declarations.get(variable);
  }

  boolean declares(String name) {
    return declarations.values().stream().anyMatch(declared -> declared.name.equals(name));
  }

  boolean writes(int index) {
    return isStore(index) || body.code.get(index).getOpcode() == IINC;
  }

  private boolean isStore(int index) {
    int opcode = body.code.get(index).getOpcode();
    return opcode >= ISTORE && opcode <= ASTORE;
  }

  private int root(int index) {
    int at = index;
    while (parents[at] != at) {
      parents[at] = parents[parents[at]];
      at = parents[at];
    }
    return at;
  }

  private void join(int one, int other) {
    parents[root(one)] = root(other);
  }

  private static int[] filled(int size) {
    int[] all = new int[size];
    Arrays.fill(all, NONE);
    return all;
  }
}
