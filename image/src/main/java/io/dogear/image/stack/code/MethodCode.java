package io.dogear.image.stack.code;

import static java.util.Objects.requireNonNull;
import static org.objectweb.asm.Opcodes.JSR;
import static org.objectweb.asm.Opcodes.MONITORENTER;
import static org.objectweb.asm.Opcodes.NEW;
import static org.objectweb.asm.Opcodes.V1_6;

import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.image.loader.MethodScanner;
import io.dogear.image.loader.ProgramLoader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Label;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.AnalyzerAdapter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** An original method, with the types of its slots around each call, allocation and lock. */
final class MethodCode {
  private static final int MAJOR_VERSION_OFFSET = 6;

  final String owner;
  final int classVersion;
  final MethodNode method;
  final List<MethodInsnNode> calls;
  final SlotTypes atEntry;
  final ControlFlow flow;
  private final Map<AbstractInsnNode, SlotTypes> before = new HashMap<>();
  private final Map<AbstractInsnNode, SlotTypes> after = new HashMap<>();
  private final Map<Label, AbstractInsnNode> allocations = new HashMap<>();

  /** Analyses the method that holds a site. */
  MethodCode(byte[] classFile, CallLocation site, ProgramLoader loader) {
    MethodScanner reader = new MethodScanner(classFile);
    owner = reader.getClassName();
    classVersion = reader.readUnsignedShort(MAJOR_VERSION_OFFSET);
    MethodNode original = read(reader, site);
    method = classVersion > V1_6 ? original : withFrames(original, site, loader);
    DynamicCall.replaceIn(method);
    calls = callsIn(method);
    labelAllocations();
    AnalyzerAdapter types =
        new AnalyzerAdapter(owner, method.access, method.name, method.desc, null);
    atEntry = snapshot(types);
    for (AbstractInsnNode instruction : method.instructions) {
      int opcode = instruction.getOpcode();
      if (instruction instanceof MethodInsnNode || opcode == NEW || opcode == MONITORENTER) {
        before.put(instruction, snapshot(types));
        instruction.accept(types);
        after.put(instruction, snapshot(types));
      } else {
        instruction.accept(types);
      }
    }
    flow = new ControlFlow(method);
  }

  /** The call that a site of this method names. */
  MethodInsnNode callAt(CallLocation site) {
    CallNumbers numbers = new CallNumbers();
    for (MethodInsnNode call : calls) {
      if (numbers.next(call.owner, call.name, call.desc) == site.call()) {
        return call;
      }
    }
    throw new IllegalArgumentException(site.where() + " has no call " + site.call());
  }

  SlotTypes before(AbstractInsnNode instruction) {
    return requireNonNull(before.get(instruction));
  }

  SlotTypes after(AbstractInsnNode instruction) {
    return requireNonNull(after.get(instruction));
  }

  /** The slots while a call runs. An object that the call constructs counts as constructed. */
  SlotTypes during(MethodInsnNode call) {
    return after(call).dropping(Type.getReturnType(call.desc).getSize());
  }

  /** The type of the object that a call of a constructor is for. */
  Object receiverOf(MethodInsnNode call) {
    List<Object> operands = before(call).operands();
    return operands.get(operands.size() - (Type.getArgumentsAndReturnSizes(call.desc) >> 2));
  }

  private static MethodNode read(MethodScanner reader, CallLocation site) {
    MethodNode method = new MethodNode(0, site.method(), site.descriptor(), null, null);
    method.access =
        reader.scan(site.method(), site.descriptor(), method, ClassReader.EXPAND_FRAMES);
    return method;
  }

  /** Before Java 7, a class file need not state its types, so they are inferred. */
  private MethodNode withFrames(MethodNode original, CallLocation site, ProgramLoader loader) {
    for (AbstractInsnNode instruction : original.instructions) {
      if (instruction.getOpcode() == JSR) {
        throw tooOld(site, "subroutines");
      }
    }
    MethodNode framed =
        read(new MethodScanner(FrameInference.apply(owner, original, loader)), site);
    if (callsIn(framed).size() != callsIn(original).size()) {
      throw tooOld(site, "unreachable calls");
    }
    return framed;
  }

  private static RetryAtNextCallException tooOld(CallLocation site, String what) {
    return new RetryAtNextCallException(
        site.where() + " has " + what + ", from a very old compiler: compile it again");
  }

  private static List<MethodInsnNode> callsIn(MethodNode method) {
    List<MethodInsnNode> calls = new ArrayList<>();
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof MethodInsnNode call) {
        calls.add(call);
      }
    }
    return calls;
  }

  /** Gives every {@code new} a label just before it. ASM knows its object by any label there. */
  private void labelAllocations() {
    for (AbstractInsnNode instruction : method.instructions.toArray()) {
      if (instruction.getOpcode() == NEW) {
        method.instructions.insertBefore(instruction, new LabelNode());
        for (AbstractInsnNode earlier = instruction.getPrevious();
            earlier != null && earlier.getOpcode() < 0;
            earlier = earlier.getPrevious()) {
          if (earlier instanceof LabelNode label) {
            allocations.put(label.getLabel(), instruction);
          }
        }
      }
    }
  }

  private SlotTypes snapshot(AnalyzerAdapter types) {
    return new SlotTypes(resolve(types.locals), resolve(types.stack));
  }

  private List<Object> resolve(List<Object> types) {
    List<Object> resolved = new ArrayList<>(types.size());
    for (Object type : types) {
      resolved.add(type instanceof Label label ? requireNonNull(allocations.get(label)) : type);
    }
    return resolved;
  }
}
