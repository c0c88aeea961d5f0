package io.dogear.image.change;

import static io.dogear.image.change.BuildClasses.binaryName;
import static io.dogear.image.stack.code.FrameTypes.ONLY_NULL;
import static java.util.Objects.requireNonNull;
import static org.objectweb.asm.Opcodes.*;

import io.dogear.image.change.method.*;
import io.dogear.image.loader.ProgramLoader;
import io.dogear.image.stack.code.CallLocation;
import io.dogear.image.stack.code.FrameTypes;
import java.util.*;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/**
 * Where a saved frame goes on in the new code.
 *
 * @param site the call that it waits at there
 * @param positions the new position of each saved value that the new code uses, by its old one
 */
public record FrameMove(CallLocation site, Map<Integer, Integer> positions) {
  /** Maps a frame of a method that has a counterpart, or throws {@link NoCounterpartException}. */
  static FrameMove of(
      CallLocation site, ClassNode was, ClassNode is, BuildPair builds, ProgramLoader loader) {
    MethodNode method = BuildClasses.method(was, site.method(), site.descriptor());
    MethodNode other = method == null ? null : builds.counterpartOf(was, method, is);
    if (method == null || other == null) {
      throw new NoCounterpartException("the new code lacks that method");
    } else if (((method.access ^ other.access) & (ACC_STATIC | ACC_SYNCHRONIZED)) != 0) {
      throw new NoCounterpartException("it has gained or lost 'static' or 'synchronized'");
    } else if (builds.renumbering.capturesOthers(was.name, method.name)) {
      throw new NoCounterpartException("it now captures other values, or in another order");
    }
    int call =
        FrameTypes.callNumbers(builds.old.body(was, method).instructions()).entrySet().stream()
            .filter(number -> number.getValue() == site.call())
            .findAny()
            .orElseThrow(() -> new NoCounterpartException("its class is too large to compare"))
            .getKey();
    FrameTypes then = FrameTypes.of(site, builds.old.withPolls(was.name), loader);
    MethodAlignment alignment = builds.align(was, method, is, other);
    int newCall = alignment.resumptionOf(call, then.operandSlots());
    int number =
        requireNonNull(
            FrameTypes.callNumbers(builds.now.body(is, other).instructions()).get(newCall));
    CallLocation newSite = new CallLocation(binaryName(is.name), other.name, other.desc, number);
    FrameTypes now = FrameTypes.of(newSite, builds.now.withPolls(is.name), loader);

    if (then.isBeforeSuper() != now.isBeforeSuper()) {
      throw new NoCounterpartException("that place is now on the other side of super(...)");
    }
    Map<Integer, Integer> positions = new HashMap<>();
    if (!then.operands().keySet().equals(now.operands().keySet())
        || !then.operands().entrySet().stream()
            .allMatch(
                operand ->
                    fits(
                        operand.getValue(),
                        requireNonNull(now.operands().get(operand.getKey())),
                        builds))) {
      throw new NoCounterpartException("the half-evaluated expression there has changed");
    }
    then.operands().keySet().forEach(position -> positions.put(position, position));
    now.locals()
        .forEach(
            (slot, type) -> {
              int source = alignment.sourceOf(slot, newCall, then.locals().keySet(), call);
              if (!fits(requireNonNull(then.locals().get(source)), type, builds)
                  || positions.put(source, slot) != null) {
                throw new NoCounterpartException(
                    alignment.describe(slot, newCall) + " has another type now");
              }
            });
    boolean sameLocks = then.locks().stream().map(positions::get).toList().equals(now.locks());
    for (int i = 0; sameLocks && i < now.locks().size(); i++) {
      sameLocks = alignment.lockSameObject(then.locks().get(i), call, now.locks().get(i), newCall);
    }
    if (!sameLocks) {
      throw new NoCounterpartException("it holds other locks there now");
    }
    return new FrameMove(newSite, positions);
  }

  /** Whether every value of an old type is one of a new type. */
  private static boolean fits(String oldType, String newType, BuildPair builds) {
    boolean takesReference = newType.startsWith("L") || newType.startsWith("[");
    if (!oldType.startsWith("L") && !oldType.startsWith("[")) {
      return oldType.equals(newType) || (oldType.equals(ONLY_NULL) && takesReference);
    }
    String renamed = builds.oldNames.mapDesc(oldType);
    if (!takesReference || renamed.equals(newType)) {
      return takesReference;
    }
    // One more branch makes the verifier go by a variable's declared type.
    String wanted = Type.getType(newType).getInternalName();
    return wanted.equals("java/lang/Object")
        || builds.now.withSupertypes(Type.getType(renamed).getInternalName()).stream()
            .anyMatch(type -> type.equals(wanted) || isJdkSubtype(type, wanted));
  }

  static boolean isJdkSubtype(String type, String supertype) {
    try {
      ClassLoader outside = FrameMove.class.getClassLoader();
      return Class.forName(binaryName(supertype), false, outside)
          .isAssignableFrom(Class.forName(binaryName(type), false, outside));
    } catch (ClassNotFoundException | LinkageError e) {
      return false;
    }
  }
}
