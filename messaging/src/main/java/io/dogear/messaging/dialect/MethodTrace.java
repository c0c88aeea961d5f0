package io.dogear.messaging.dialect;

import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.ConvertInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.MonitorInstruction;
import java.lang.classfile.instruction.NewMultiArrayInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.StackInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One pass over a method's code for an {@link ArgumentFlow}, with what is known of each slot of the
 * stack and each local variable. A loop is passed once, so its counter has its first value.
 */
final class MethodTrace {
  private static final Set<String> INITS = Set.of("Init", "initThread", "InitThread");

  /** The JDK's methods that give the same arguments in another form. */
  private static final Set<String> VIEWS =
      Set.of("clone", "asList", "of", "stream", "requireNonNull", "copyOf");

  /** The JDK's methods whose second operand is the first index that they read. */
  private static final Set<String> FROM_INDEX =
      Set.of("copyOfRange", "arraycopy", "subList", "skip", "get", "stream");

  enum Kind {
    OTHER,
    ARGUMENTS,
    INIT_RESULT,
    /** A known number. */
    NUMBER,
    /** A known number from a local variable, which a loop may go on to change. */
    VARIABLE,
    /** The number of arguments, plus a known number. */
    LENGTH
  }

  /** What is known of one slot. */
  record Value(Kind kind, int number) {
    static final Value OTHER = new Value(Kind.OTHER, 0);
    static final Value ARGUMENTS = new Value(Kind.ARGUMENTS, 0);
    static final Value INIT_RESULT = new Value(Kind.INIT_RESULT, 0);

    boolean isNumber() {
      return kind == Kind.NUMBER || kind == Kind.VARIABLE;
    }

    Value plus(int more) {
      return isNumber() || kind == Kind.LENGTH ? new Value(kind, number + more) : OTHER;
    }

    /** The value where two paths meet. */
    Value or(Value other) {
      return equals(other) || equals(ARGUMENTS) ? this : other.equals(ARGUMENTS) ? other : OTHER;
    }
  }

  private record State(List<Value> stack, Map<Integer, Value> locals) {
    State copy() {
      return new State(new ArrayList<>(stack), new HashMap<>(locals));
    }

    State or(State other) {
      State merged = copy();
      for (int i = 0; i < Math.min(stack.size(), other.stack.size()); i++) {
        merged.stack.set(i, stack.get(i).or(other.stack.get(i)));
      }
      other.locals.forEach((slot, value) -> merged.locals.merge(slot, value, Value::or));
      return merged;
    }
  }

  private final ArgumentFlow flow;
  private final ArgumentUse use;
  private final Map<Label, State> jumps = new HashMap<>();

  /** For each label passed, how many of the {@link #readsAtZero} came before it. */
  private final Map<Label, Integer> passed = new HashMap<>();

  /** Reads with a variable that is 0. Inside a loop, such a read takes every argument. */
  private int readsAtZero;

  private State state = new State(new ArrayList<>(), new HashMap<>());
  private boolean reachable = true;

  MethodTrace(ArgumentFlow flow, List<Value> operands) {
    this.flow = flow;
    this.use = flow.use;
    for (int slot = 0; slot < operands.size(); slot++) {
      state.locals.put(slot, operands.get(slot));
    }
  }

  void run(CodeModel code) {
    code.forEach(this::step);
    if (readsAtZero > 0) {
      use.indices.add(0);
    }
  }

  private void step(CodeElement element) {
    switch (element) {
      case LabelTarget target -> arrive(target.label());
      case LoadInstruction load -> {
        Value value = state.locals.getOrDefault(load.slot(), Value.OTHER);
        push(load.typeKind(), value.isNumber() ? new Value(Kind.VARIABLE, value.number) : value);
      }
      case StoreInstruction store ->
          state.locals.put(store.slot(), markUsed(pop(store.typeKind())));
      case IncrementInstruction increment ->
          state.locals.computeIfPresent(
              increment.slot(), (_, old) -> old.plus(increment.constant()));
      case ConstantInstruction constant ->
          push(
              constant.typeKind(),
              constant.constantValue() instanceof Number number
                  ? new Value(Kind.NUMBER, number.intValue())
                  : Value.OTHER);
      case ArrayLoadInstruction load -> {
        Value index = pop();
        read(markUsed(pop()), index);
        push(load.typeKind(), Value.OTHER);
      }
      case ArrayStoreInstruction store -> markEscaped(take(2 + store.typeKind().slotSize()));
      case FieldInstruction access -> access(access);
      case InvokeInstruction call -> invoke(call);
      case InvokeDynamicInstruction call -> invokeDynamic(call);
      case OperatorInstruction operator -> operate(operator);
      case ConvertInstruction convert -> push(convert.toType(), pop(convert.fromType()));
      case StackInstruction shuffle -> shuffle(shuffle.opcode());
      case BranchInstruction branch -> branch(branch);
      case TableSwitchInstruction table -> choose(table.cases(), table.defaultTarget());
      case LookupSwitchInstruction lookup -> choose(lookup.cases(), lookup.defaultTarget());
      case NewObjectInstruction _ -> replace(0);
      case NewPrimitiveArrayInstruction _, NewReferenceArrayInstruction _ -> replace(1);
      case NewMultiArrayInstruction array -> replace(array.dimensions());
      case MonitorInstruction _ -> take(1);
      case ReturnInstruction _, ThrowInstruction _ -> {
        markEscaped(take(1));
        reachable = false;
      }
      default -> {}
    }
  }

  private void arrive(Label label) {
    passed.put(label, readsAtZero);
    State jumped = jumps.remove(label);
    if (jumped != null) {
      state = reachable ? state.or(jumped) : jumped;
    } else if (!reachable) {
      // An exception handler, or the body of a loop whose test comes last.
      state.stack.clear();
    }
    reachable = true;
  }

  private void jump(Label target) {
    Integer readsBefore = passed.get(target);
    if (readsBefore == null) {
      jumps.merge(target, state.copy(), State::or);
    } else if (readsAtZero > readsBefore) {
      readsAtZero = readsBefore;
      use.readsAll = true;
    }
  }

  private void branch(BranchInstruction branch) {
    String name = branch.opcode().name();
    if (name.startsWith("IF_")) {
      Value right = pop();
      Value left = pop();
      compare(left, right);
      compare(right, left);
    } else if (name.startsWith("IF")) {
      compare(pop(), new Value(Kind.NUMBER, 0));
    }
    jump(branch.target());
    reachable = name.startsWith("IF");
  }

  private void choose(List<SwitchCase> cases, Label otherwise) {
    Value chosen = pop();
    for (SwitchCase each : cases) {
      compare(chosen, new Value(Kind.NUMBER, each.caseValue()));
      jump(each.target());
    }
    jump(otherwise);
    reachable = false;
  }

  private void compare(Value length, Value with) {
    if (length.kind == Kind.LENGTH && with.kind == Kind.NUMBER) {
      use.lengths.add(with.number - length.number);
    }
  }

  private void read(Value array, Value index) {
    if (!array.equals(Value.ARGUMENTS)) {
      return;
    }
    if (index.equals(new Value(Kind.VARIABLE, 0))) {
      readsAtZero++;
    } else if (index.isNumber()) {
      use.indices.add(index.number);
    } else if (index.kind != Kind.LENGTH) {
      // An index that is counted from the end holds the same under both conventions.
      use.readsAll = true;
    }
  }

  private void access(FieldInstruction access) {
    TypeKind kind = TypeKind.from(access.typeSymbol());
    Opcode opcode = access.opcode();
    boolean reads = opcode == Opcode.GETFIELD || opcode == Opcode.GETSTATIC;
    if (!reads) {
      flow.write(access.field(), markUsed(pop(kind)));
    }
    take(opcode == Opcode.GETFIELD || opcode == Opcode.PUTFIELD ? 1 : 0);
    if (reads) {
      push(kind, flow.read(access.field()));
    }
  }

  private void invoke(InvokeInstruction call) {
    MethodTypeDesc type = call.typeSymbol();
    List<Value> operands = take(slots(type) + (call.opcode() == Opcode.INVOKESTATIC ? 0 : 1));
    operands.forEach(this::markUsed);
    String owner = call.owner().asInternalName();
    String name = call.name().stringValue();
    Value result = Value.OTHER;
    if (INITS.contains(name) && flow.reachesMpi(owner, name, type.descriptorString())) {
      result = type.returnType().isArray() ? Value.INIT_RESULT : Value.OTHER;
    } else if (operands.contains(Value.ARGUMENTS)) {
      if (owner.startsWith("java/") || owner.startsWith("[")) {
        result = callJdk(name, operands);
      } else {
        flow.call(owner, name, type.descriptorString(), operands);
      }
    }
    push(TypeKind.from(type.returnType()), result);
  }

  private Value callJdk(String name, List<Value> operands) {
    boolean first = operands.getFirst().equals(Value.ARGUMENTS);
    if (first && name.equals("size")) {
      return new Value(Kind.LENGTH, 0);
    } else if (first && operands.size() == 1 && VIEWS.contains(name)) {
      return Value.ARGUMENTS;
    } else if (first
        && operands.size() > 1
        && FROM_INDEX.contains(name)
        && (name.equals("get") || operands.get(1).number != 0)) {
      read(Value.ARGUMENTS, operands.get(1));
    } else {
      use.readsAll = true;
    }
    return Value.OTHER;
  }

  private void invokeDynamic(InvokeDynamicInstruction call) {
    List<Value> captured = take(slots(call.typeSymbol()));
    captured.forEach(this::markUsed);
    if (captured.contains(Value.ARGUMENTS)
        && call.bootstrapArgs().size() > 1
        && call.bootstrapArgs().get(1) instanceof DirectMethodHandleDesc body) {
      String owner = body.owner().descriptorString();
      flow.call(
          owner.substring(1, owner.length() - 1),
          body.methodName(),
          body.lookupDescriptor(),
          captured);
    }
    push(TypeKind.from(call.typeSymbol().returnType()), Value.OTHER);
  }

  private void operate(OperatorInstruction operator) {
    Opcode opcode = operator.opcode();
    String name = opcode.name();
    int size = operator.typeKind().slotSize();
    if (opcode == Opcode.ARRAYLENGTH) {
      boolean ours = markUsed(pop()).equals(Value.ARGUMENTS);
      state.stack.add(ours ? new Value(Kind.LENGTH, 0) : Value.OTHER);
    } else if (opcode == Opcode.IADD || opcode == Opcode.ISUB) {
      Value right = pop();
      Value left = pop();
      int sign = opcode == Opcode.IADD ? 1 : -1;
      Value sum = right.isNumber() ? left.plus(sign * right.number) : Value.OTHER;
      state.stack.add(sum);
    } else if (name.contains("CMP")) {
      replace(2 * size);
    } else if (!name.endsWith("NEG")) {
      take(size + (name.contains("SH") ? 1 : size));
      push(operator.typeKind(), Value.OTHER);
    }
  }

  private void shuffle(Opcode opcode) {
    switch (opcode) {
      case POP -> take(1);
      case POP2 -> take(2);
      case DUP -> duplicate(1, 0);
      case DUP_X1 -> duplicate(1, 1);
      case DUP_X2 -> duplicate(1, 2);
      case DUP2 -> duplicate(2, 0);
      case DUP2_X1 -> duplicate(2, 1);
      case DUP2_X2 -> duplicate(2, 2);
      default -> state.stack.addAll(take(2).reversed());
    }
  }

  private void duplicate(int slots, int below) {
    List<Value> top = take(slots);
    List<Value> between = take(below);
    List.of(top, between, top).forEach(state.stack::addAll);
  }

  private static int slots(MethodTypeDesc type) {
    int slots = 0;
    for (ClassDesc parameter : type.parameterList()) {
      slots += TypeKind.from(parameter).slotSize();
    }
    return slots;
  }

  /** Notes that a value is used, where a program that ignores it would have popped it. */
  private Value markUsed(Value value) {
    use.usesInitResult |= value.equals(Value.INIT_RESULT);
    return value;
  }

  /** Notes that values go where they are not followed. */
  private void markEscaped(List<Value> values) {
    values.forEach(this::markUsed);
    use.readsAll |= values.contains(Value.ARGUMENTS);
  }

  /** Replaces the top slots by one of which nothing is known. */
  private void replace(int slots) {
    take(slots);
    state.stack.add(Value.OTHER);
  }

  private void push(TypeKind kind, Value value) {
    for (int slot = 0; slot < kind.slotSize(); slot++) {
      state.stack.add(value);
    }
  }

  private Value pop(TypeKind kind) {
    return take(kind.slotSize()).getFirst();
  }

  private Value pop() {
    return state.stack.isEmpty() ? Value.OTHER : state.stack.removeLast();
  }

  /** Pops slots, and gives them with the deepest first. */
  private List<Value> take(int slots) {
    List<Value> taken = new ArrayList<>();
    while (taken.size() < slots) {
      taken.addFirst(pop());
    }
    return taken;
  }
}
