package io.dogear.messaging.dialect;

import io.dogear.messaging.dialect.MethodTrace.Value;
import java.lang.classfile.ClassModel;
import java.lang.classfile.FieldModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.reflect.AccessFlag;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Follows the array that {@code main} is given through the program's methods, lambdas and fields,
 * and collects its {@link ArgumentUse}.
 */
final class ArgumentFlow {
  /** Ends a recursion that passes an ever larger index. */
  private static final int MAX_CALLS = 500;

  private record Invocation(MethodModel method, List<Value> operands) {}

  final ArgumentUse use = new ArgumentUse();

  private final Map<String, ClassModel> classes;
  private final Set<Invocation> seen = new HashSet<>();
  private final Queue<Invocation> untraced = new ArrayDeque<>();
  private final Set<String> argumentFields = new HashSet<>();
  private final Set<String> resultFields = new HashSet<>();

  private ArgumentFlow(Map<String, ClassModel> classes) {
    this.classes = classes;
  }

  /** What the program with this main class does, given its classes by their internal names. */
  static ArgumentUse of(String mainClass, Map<String, ClassModel> classes) {
    ArgumentFlow flow = new ArgumentFlow(classes);
    try {
      MethodModel main = flow.find(mainClass, "main", "([Ljava/lang/String;)V");
      if (main != null) {
        boolean isStatic = main.flags().has(AccessFlag.STATIC);
        flow.add(main, isStatic ? List.of(Value.ARGUMENTS) : List.of(Value.OTHER, Value.ARGUMENTS));
      }
      flow.traceAll();
    } catch (IllegalArgumentException unreadable) {
      flow.use.readsAll = true;
    }
    return flow.use;
  }

  private void traceAll() {
    for (Invocation next; (next = untraced.poll()) != null; ) {
      new MethodTrace(this, next.operands).run(next.method.code().orElseThrow());
    }
  }

  /** Follows the arguments into a method. The operands are its first local variables. */
  void call(String owner, String name, String descriptor, List<Value> operands) {
    add(find(owner, name, descriptor), operands);
  }

  /** Whether a call goes to {@code mpi.MPI}, which a program's class may extend. */
  boolean reachesMpi(String owner, String name, String descriptor) {
    return owner.equals("mpi/MPI")
        || (classes.containsKey(owner) && find(owner, name, descriptor) == null);
  }

  private void add(@Nullable MethodModel method, List<Value> operands) {
    if (method == null || method.code().isEmpty() || seen.size() >= MAX_CALLS) {
      use.readsAll = true;
    } else if (seen.add(new Invocation(method, operands))) {
      untraced.add(new Invocation(method, operands));
    }
  }

  private @Nullable MethodModel find(String owner, String name, String descriptor) {
    for (ClassModel type = classes.get(owner); type != null; type = parentOf(type)) {
      for (MethodModel method : type.methods()) {
        if (method.methodName().equalsString(name)
            && method.methodType().equalsString(descriptor)) {
          return method;
        }
      }
    }
    return null;
  }

  private @Nullable ClassModel parentOf(ClassModel type) {
    return type.superclass().map(parent -> classes.get(parent.asInternalName())).orElse(null);
  }

  /** What a field holds. One that is given {@code Init}'s result is taken to hold only that. */
  Value read(MemberRefEntry field) {
    String name = nameOf(field);
    return argumentFields.contains(name) && !resultFields.contains(name)
        ? Value.ARGUMENTS
        : Value.OTHER;
  }

  /** Notes what is stored in a field, and follows the arguments into all that read the field. */
  void write(MemberRefEntry field, Value value) {
    if (value.equals(Value.INIT_RESULT)) {
      resultFields.add(nameOf(field));
    } else if (value.equals(Value.ARGUMENTS) && argumentFields.add(nameOf(field))) {
      for (ClassModel type : classes.values()) {
        for (MethodModel method : type.methods()) {
          if (reads(method, field)) {
            untraced.add(new Invocation(method, List.of()));
          }
        }
      }
    }
  }

  private boolean reads(MethodModel method, MemberRefEntry field) {
    return method.code().stream()
        .flatMap(code -> code.elementStream())
        .anyMatch(
            element ->
                element instanceof FieldInstruction access
                    && (access.opcode() == Opcode.GETFIELD || access.opcode() == Opcode.GETSTATIC)
                    && access.name().equalsString(field.name().stringValue())
                    && nameOf(access.field()).equals(nameOf(field)));
  }

  /** The field's name with that of the class that declares it. */
  private String nameOf(MemberRefEntry field) {
    String owner = field.owner().asInternalName();
    String name = field.name().stringValue();
    for (ClassModel type = classes.get(owner); type != null; type = parentOf(type)) {
      for (FieldModel declared : type.fields()) {
        if (declared.fieldName().equalsString(name)) {
          return type.thisClass().asInternalName() + "." + name;
        }
      }
    }
    return owner + "." + name;
  }
}
