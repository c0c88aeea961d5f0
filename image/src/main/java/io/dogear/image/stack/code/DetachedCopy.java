package io.dogear.image.stack.code;

import static org.objectweb.asm.Opcodes.ACC_SYNCHRONIZED;

import io.dogear.image.loader.ProgramLoader;
import java.util.HashMap;
import java.util.Map;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The copy of a method as a static method for another class to hold. It takes no lock for a
 * synchronized original.
 *
 * @param numbers what {@link CallNumbers} would say of each of the copy's calls
 */
public record DetachedCopy(
    MethodNode method, Map<MethodInsnNode, Integer> numbers, boolean isSynchronized) {
  /** The copy that starts at a site. */
  public static DetachedCopy of(byte[] classFile, CallLocation site, ProgramLoader loader) {
    MethodCode code = new MethodCode(classFile, site, loader);
    boolean isSynchronized = (code.method.access & ACC_SYNCHRONIZED) != 0;
    code.method.access &= ~ACC_SYNCHRONIZED;
    MethodNode copy = new MethodCopy(code, site).build("");
    Map<MethodInsnNode, Integer> numbers = new HashMap<>();
    CallNumbers counter = new CallNumbers();
    for (AbstractInsnNode node : copy.instructions) {
      if (node instanceof MethodInsnNode call) {
        numbers.put(call, counter.next(call.owner, call.name, call.desc));
      }
    }
    return new DetachedCopy(copy, numbers, isSynchronized);
  }
}
