package io.dogear.image.change;

import static io.dogear.image.change.BuildPair.describe;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;

import io.dogear.image.change.HeapDependencies.Trait;
import java.util.*;
import java.util.function.BiConsumer;
import org.objectweb.asm.Handle;
import org.objectweb.asm.tree.*;

/**
 * Finds changes to the code by which saved collections are arranged. A hash table or a sorted tree
 * that the old code has filled would silently miss its keys under the new code.
 */
final class KeyMethods {
  /** The interfaces of a comparator, and of what {@code Comparator.comparing} takes. */
  private static final String ORDERING = "java/util/(Comparator|function/(To\\w+)?Function)";

  /** A method that is new, gone or different, in the old version of its class. */
  record Changed(ClassNode owner, MethodNode method) {}

  /** A call is exact if no subclass can take it over. */
  private record Call(String owner, String name, String descriptor, boolean isExact) {}

  private final BuildClasses old;
  private final List<Changed> changed;
  private final BiConsumer<Changed, String> refusal;
  private final Set<Call> followed = new HashSet<>();

  private KeyMethods(BuildClasses old, List<Changed> changed, BiConsumer<Changed, String> refusal) {
    this.old = old;
    this.changed = changed;
    this.refusal = refusal;
  }

  /** Reports each changed method that a saved key's hash code or order may depend on. */
  static void check(
      BuildClasses old, CodeInUse use, List<Changed> changed, BiConsumer<Changed, String> refusal) {
    if (changed.isEmpty()) {
      return;
    }
    KeyMethods search = new KeyMethods(old, changed, refusal);
    String hashing = "saved hash tables may depend on it";
    String sorting = "saved sorted collections may depend on it";
    for (String name : use.held) {
      search.follow(new Call(name, "hashCode", "()I", true), hashing);
      if (use.traits.contains(Trait.SORTED)) {
        search.follow(new Call(name, "compareTo", "(Ljava/lang/Object;)I", true), sorting);
        search.follow(
            new Call(name, "compare", "(Ljava/lang/Object;Ljava/lang/Object;)I", true), sorting);
      }
    }
    for (HeapDependencies.Lambda lambda : use.lambdas) {
      if (use.traits.contains(Trait.SORTED) && lambda.type().matches(ORDERING)) {
        search.follow(new Call(lambda.owner(), lambda.name(), lambda.descriptor(), false), sorting);
      }
    }
  }

  private void follow(Call root, String why) {
    for (Deque<Call> pending = new ArrayDeque<>(List.of(root)); !pending.isEmpty(); ) {
      Call call = pending.pop();
      if (old.node(call.owner()) == null || !followed.add(call)) {
        continue;
      }
      Set<String> declarers = old.withSupertypes(call.owner());
      for (Changed each : changed) {
        if (each.method().name.equals(call.name())
            && each.method().desc.equals(call.descriptor())
            && (declarers.contains(each.owner().name)
                || (!call.isExact()
                    && old.withSupertypes(each.owner().name).contains(call.owner())))) {
          refusal.accept(
              each, describe(each.owner(), each.method()) + " is not the same, and " + why);
        }
      }
      for (String declarer : declarers) {
        ClassNode node = old.node(declarer);
        MethodNode method =
            node == null ? null : BuildClasses.method(node, call.name(), call.descriptor());
        if (method != null) {
          method.instructions.forEach(instruction -> addCallsOf(instruction, pending));
        }
      }
    }
  }

  private static void addCallsOf(AbstractInsnNode instruction, Deque<Call> calls) {
    if (instruction instanceof MethodInsnNode call) {
      calls.add(new Call(call.owner, call.name, call.desc, call.getOpcode() == INVOKESTATIC));
    } else if (instruction instanceof InvokeDynamicInsnNode call) {
      for (Object argument : call.bsmArgs) {
        if (argument instanceof Handle target) {
          calls.add(new Call(target.getOwner(), target.getName(), target.getDesc(), false));
        }
      }
    }
  }
}
