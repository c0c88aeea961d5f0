package io.dogear.image.stack.code;

import static org.objectweb.asm.Opcodes.NULL;

import io.dogear.image.loader.ProgramLoader;
import java.util.*;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/**
 * The types in a frame that waits at a call, found without loading any class. Each type is a
 * descriptor, {@link #ONLY_NULL}, or {@link #UNCONSTRUCTED}.
 *
 * @param locals the live locals that hold a value, by their slots
 * @param operands from the bottom, by their positions
 * @param operandSlots how many slots the operands take
 * @param locks the slots that keep the locked objects, outermost first
 * @param isBeforeSuper whether the frame is a constructor that has yet to call {@code super}
 */
public record FrameTypes(
    SortedMap<Integer, String> locals,
    Map<Integer, String> operands,
    int operandSlots,
    List<Integer> locks,
    boolean isBeforeSuper) {
  /** The type of a slot that the code shows to be null. Such a slot is not saved. */
  public static final String ONLY_NULL = "null";

  /** The type of an object that awaits its constructor. Such an object is allocated again. */
  public static final String UNCONSTRUCTED = "new";

  /** Analyses a site in a class file that has its polls. */
  public static FrameTypes of(CallLocation site, byte[] classFile, ProgramLoader loader) {
    MethodCode code = new MethodCode(classFile, site, loader);
    MethodInsnNode call = code.callAt(site);
    SlotTypes types = code.during(call);
    SortedMap<Integer, String> locals = new TreeMap<>();
    Map<Integer, String> operands = new HashMap<>();
    for (int position : types.positions()) {
      String type = describe(types.at(position));
      if (position < 0) {
        operands.put(position, type);
      } else if (!type.equals(UNCONSTRUCTED) && code.flow.isLive(position, call)) {
        locals.put(position, type);
      }
    }
    List<Integer> locks =
        ReplayedInstruction.to(call, code, site).stream()
            .map(ReplayedInstruction::lock)
            .filter(slot -> slot >= 0)
            .toList();
    return new FrameTypes(locals, operands, types.operands().size(), locks, types.isBeforeSuper());
  }

  /** The {@link CallLocation#call} of each of a method's instructions that is a call. */
  public static Map<Integer, Integer> callNumbers(List<AbstractInsnNode> code) {
    CallNumbers numbers = new CallNumbers();
    Map<Integer, Integer> byIndex = new HashMap<>();
    for (int index = 0; index < code.size(); index++) {
      if (code.get(index) instanceof MethodInsnNode call) {
        byIndex.put(index, numbers.next(call.owner, call.name, call.desc));
      } else if (code.get(index) instanceof InvokeDynamicInsnNode call) {
        byIndex.put(index, numbers.next(DynamicCall.OWNER, call.name, call.desc));
      }
    }
    return byIndex;
  }

  private static String describe(Object type) {
    if (type instanceof String name) {
      return Type.getObjectType(name).getDescriptor();
    }
    Type kind = SlotTypes.kindOf(type);
    if (kind.getSort() != Type.OBJECT) {
      return kind.getDescriptor();
    }
    return type.equals(NULL) ? ONLY_NULL : UNCONSTRUCTED;
  }
}
