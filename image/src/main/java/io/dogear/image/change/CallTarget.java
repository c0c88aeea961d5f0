package io.dogear.image.change;

import static org.objectweb.asm.Opcodes.H_INVOKESTATIC;
import static org.objectweb.asm.Opcodes.H_INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;

import java.util.*;
import org.objectweb.asm.Handle;
import org.objectweb.asm.tree.*;

/**
 * The method that an instruction calls, or makes a lambda of. An empty part stands for any class,
 * name or descriptor.
 *
 * @param isExact whether no subclass can take the call over
 */
record CallTarget(String owner, String name, String descriptor, boolean isExact) {
  static CallTarget named(String name) {
    return new CallTarget("", name, "", false);
  }

  static CallTarget anyMethodOf(String owner) {
    return new CallTarget(owner, "", "", true);
  }

  /** All that an instruction of a class may call. */
  static List<CallTarget> of(ClassNode caller, AbstractInsnNode instruction) {
    List<CallTarget> targets = new ArrayList<>(Languages.dynamicCalls(caller, instruction));
    if (instruction instanceof MethodInsnNode call) {
      boolean isExact = call.getOpcode() == INVOKESTATIC || call.getOpcode() == INVOKESPECIAL;
      targets.add(new CallTarget(call.owner, call.name, call.desc, isExact));
    } else if (instruction instanceof InvokeDynamicInsnNode site) {
      for (Object argument : site.bsmArgs) {
        if (argument instanceof Handle target && target.getTag() >= H_INVOKEVIRTUAL) {
          targets.add(
              new CallTarget(
                  target.getOwner(),
                  target.getName(),
                  target.getDesc(),
                  target.getTag() == H_INVOKESTATIC));
        }
      }
    }
    return targets;
  }

  /** Whether a method has the name and the descriptor. */
  boolean fits(MethodNode method) {
    return (name.isEmpty() || name.equals(method.name))
        && (descriptor.isEmpty() || descriptor.equals(method.desc));
  }
}
