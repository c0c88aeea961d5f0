package io.dogear.image.stack.code;

import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SYNCHRONIZED;
import static org.objectweb.asm.Opcodes.UNINITIALIZED_THIS;

import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.image.jdk.hotspot.JvmClasses;
import io.dogear.image.loader.ProgramLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * What a frame holds while it waits for the call at a site.
 *
 * @param site the call
 * @param slots the values that the rest of the method can use
 * @param locks how many monitors the frame holds
 * @param locksReceiver whether the method is a synchronized instance method
 * @param constructs if the call is of a constructor, a position at which the frame has the object
 * @param size how many slots the frame has room for
 * @param line the source line of the call, or 0 if the class file does not say
 */
public record FrameLayout(
    CallLocation site,
    List<Slot> slots,
    int locks,
    boolean locksReceiver,
    OptionalInt constructs,
    int size,
    int line) {

  /** How a slot's value is stored. */
  public enum Kind {
    /** An int or a float. */
    NARROW,
    /** A long or a double. */
    WIDE,
    /** A reference. */
    REFERENCE
  }

  /**
   * One value of a frame.
   *
   * @param position local n is n, and operand n from the bottom is -1 - n
   * @param kind how it is stored
   * @param type for a reference, the internal name of its static type
   * @param role what a user would call it
   */
  public record Slot(int position, Kind kind, String type, String role) {}

  /**
   * Analyses a site.
   *
   * @throws RetryAtNextCallException if no copy of the method could start there
   */
  public static FrameLayout of(
      CallLocation site, Class<?> owner, byte[] classFile, ProgramLoader loader) {
    MethodCode code = new MethodCode(classFile, site, loader);
    MethodInsnNode call = code.callAt(site);
    SlotTypes types = code.during(call);
    List<Slot> slots = new ArrayList<>();
    for (int position : types.positions()) {
      Object type = types.at(position);
      if (isSaved(code, call, position)) {
        String name = type instanceof String reference ? reference : "";
        Kind kind =
            !name.isEmpty()
                ? Kind.REFERENCE
                : SlotTypes.kindOf(type).getSize() == 2 ? Kind.WIDE : Kind.NARROW;
        slots.add(new Slot(position, kind, name, role(site, code, call, position)));
        if (kind == Kind.REFERENCE) {
          requireNameable(Type.getObjectType(name), owner, site);
        }
      }
    }
    requireNameable(Type.getReturnType(call.desc), owner, site);
    int access = code.method.access;
    boolean locking = (access & ACC_SYNCHRONIZED) != 0;
    return new FrameLayout(
        site,
        List.copyOf(slots),
        code.flow.locksHeldAt(call).size() + (locking ? 1 : 0),
        locking && (access & ACC_STATIC) == 0,
        constructs(code, call),
        code.method.maxLocals + code.method.maxStack,
        lineOf(call));
  }

  private static int lineOf(AbstractInsnNode instruction) {
    for (AbstractInsnNode each = instruction; each != null; each = each.getPrevious()) {
      if (each instanceof LineNumberNode number) {
        return number.line;
      }
    }
    return 0;
  }

  /** Nulls and unconstructed objects are known from the code, and dead locals hold anything. */
  static boolean isSaved(MethodCode code, MethodInsnNode call, int position) {
    Object type = code.during(call).at(position);
    return (type instanceof String || SlotTypes.kindOf(type).getSort() != Type.OBJECT)
        && (position < 0 || code.flow.isLive(position, call));
  }

  private static OptionalInt constructs(MethodCode code, MethodInsnNode call) {
    if (!call.name.equals("<init>")) {
      return OptionalInt.empty();
    }
    Object receiver = code.receiverOf(call);
    if (receiver.equals(UNINITIALIZED_THIS)) {
      return OptionalInt.of(0);
    }
    for (int position : code.during(call).positions().reversed()) {
      if (code.before(call).at(position).equals(receiver)) {
        return OptionalInt.of(position);
      }
    }
    return OptionalInt.empty();
  }

  private static String role(
      CallLocation site, MethodCode code, MethodInsnNode call, int position) {
    String method = site.where().substring(site.className().lastIndexOf('.') + 1);
    if (position < 0) {
      return method + ": an operand";
    }
    InsnList instructions = code.method.instructions;
    int index = instructions.indexOf(call);
    for (LocalVariableNode variable : code.method.localVariables) {
      if (variable.index == position
          && instructions.indexOf(variable.start) <= index
          && index < instructions.indexOf(variable.end)) {
        return method + ": local '" + variable.name + "'";
      }
    }
    boolean isThis = position == 0 && (code.method.access & ACC_STATIC) == 0;
    return method + (isThis ? ": local 'this'" : ": local " + position);
  }

  /** A copy casts each value to its type, which takes access that the original may not have. */
  private static void requireNameable(Type type, Class<?> from, CallLocation site) {
    Type element = type.getSort() == Type.ARRAY ? type.getElementType() : type;
    if (element.getSort() != Type.OBJECT) {
      return;
    }
    Class<?> named;
    try {
      named = Class.forName(element.getClassName(), false, from.getClassLoader());
    } catch (ClassNotFoundException | LinkageError _) {
      return; // Then the value is null, which any cast accepts.
    }
    boolean accessible =
        JvmClasses.isPublic(named)
            ? named.getModule().isExported(named.getPackageName(), from.getModule())
            : named.getModule().equals(from.getModule())
                && named.getPackageName().equals(from.getPackageName());
    if (!accessible) {
      throw new RetryAtNextCallException(
          site.where() + " holds a " + named.getName() + ", a class that it has no access to");
    }
  }
}
