package io.dogear.image.change;

import static io.dogear.image.change.BuildPair.describe;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;

import io.dogear.image.change.HeapDependencies.Trait;
import java.util.*;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.objectweb.asm.Handle;
import org.objectweb.asm.tree.*;

/**
 * Finds changes to the code by which saved collections are arranged. A hash table or a sorted tree
 * that the old code has filled would silently miss its keys under the new code.
 */
final class KeyMethods {
  /** The interfaces of a comparator, and of what {@code Comparator.comparing} takes. */
  private static final String ORDERING = "java/util/(Comparator|function/(To\\w+)?Function)";

  /** Through these libraries' interfaces, a hash code would seem to reach every saved function. */
  private static final String LANGUAGES = "(scala|kotlin|groovy|org/codehaus/groovy|clojure)/.*";

  /** A method that is new, gone or different, in the old version of its class. */
  record Changed(ClassNode owner, MethodNode method) {}

  /** A call is exact if no subclass can take it over. */
  private record Call(String owner, String name, String descriptor, boolean isExact) {}

  private final BuildClasses old;
  private final List<Changed> changed;
  private final BiConsumer<Changed, String> refusal;
  private final Set<Call> followed = new HashSet<>();
  private final CodeInUse use;

  /** The classes of the saved objects, by each of their supertypes. */
  private final Map<String, List<String>> savedSubtypes = new HashMap<>();

  private KeyMethods(
      BuildClasses old, CodeInUse use, List<Changed> changed, BiConsumer<Changed, String> refusal) {
    this.old = old;
    this.use = use;
    this.changed = changed;
    this.refusal = refusal;
  }

  /** Reports each changed method that a saved key's hash code or order may depend on. */
  static void check(
      BuildClasses old, CodeInUse use, List<Changed> changed, BiConsumer<Changed, String> refusal) {
    if (changed.isEmpty()) {
      return;
    }
    KeyMethods search = new KeyMethods(old, use, changed, refusal);
    Set<String> saved = new TreeSet<>(use.held);
    saved.addAll(use.generated.names());
    for (String name : saved) {
      for (String type : search.withSupertypes(name)) {
        search.savedSubtypes.computeIfAbsent(type, _ -> new ArrayList<>()).add(name);
      }
    }
    String hashing = "saved hash tables may depend on it";
    String sorting = "saved sorted collections may depend on it";
    for (String name : saved) {
      search.follow(new Call(name, "hashCode", "()I", true), hashing);
      if (use.traits.contains(Trait.SORTED)) {
        search.follow(new Call(name, "compareTo", "(Ljava/lang/Object;)I", true), sorting);
        search.follow(
            new Call(name, "compare", "(Ljava/lang/Object;Ljava/lang/Object;)I", true), sorting);
      }
    }
    if (use.traits.contains(Trait.SORTED)) {
      search.generatedOrderings().forEach(call -> search.follow(call, sorting));
    }
    for (HeapDependencies.Lambda lambda : use.lambdas) {
      if (use.traits.contains(Trait.SORTED) && lambda.type().matches(ORDERING)) {
        search.follow(new Call(lambda.owner(), lambda.name(), lambda.descriptor(), false), sorting);
      }
    }
  }

  /**
   * An image does not list the saved lambdas of generated classes, so any of those may be saved.
   */
  private Deque<Call> generatedOrderings() {
    Deque<Call> calls = new ArrayDeque<>();
    use.generated.names().stream()
        .flatMap(name -> use.generated.named(name).stream())
        .flatMap(node -> node.methods.stream())
        .flatMap(method -> Arrays.stream(method.instructions.toArray()))
        .filter(
            each ->
                each instanceof InvokeDynamicInsnNode site
                    && site.desc.matches(".*\\)L" + ORDERING + ";"))
        .forEach(site -> addCallsOf(site, calls));
    return calls;
  }

  private void follow(Call root, String why) {
    for (Deque<Call> pending = new ArrayDeque<>(List.of(root)); !pending.isEmpty(); ) {
      Call call = pending.pop();
      if (!followed.add(call)) {
        continue;
      }
      if (!call.isExact() && !call.owner().matches(LANGUAGES)) {
        addImplementations(call, pending);
      }
      if (classesNamed(call.owner()).isEmpty()) {
        continue;
      }
      Set<String> declarers = withSupertypes(call.owner());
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
        for (ClassNode node : classesNamed(declarer)) {
          MethodNode method = BuildClasses.method(node, call.name(), call.descriptor());
          if (method != null) {
            method.instructions.forEach(instruction -> addCallsOf(instruction, pending));
          }
        }
      }
    }
  }

  /** Adds the methods of the saved objects and lambdas that may take a call over. */
  private void addImplementations(Call call, Deque<Call> calls) {
    if (call.owner().equals("java/lang/Object") || call.name().equals("<init>")) {
      return;
    }
    if (!classesNamed(call.owner()).isEmpty() || call.owner().startsWith("java/util/function/")) {
      for (String type : savedSubtypes.getOrDefault(call.owner(), List.of())) {
        calls.add(new Call(type, call.name(), call.descriptor(), true));
      }
    }
    for (HeapDependencies.Lambda lambda : use.lambdas) {
      if (withSupertypes(lambda.type()).contains(call.owner())) {
        calls.add(new Call(lambda.owner(), lambda.name(), lambda.descriptor(), false));
      }
    }
  }

  /** The old build's class and the generated classes of one name. */
  private List<ClassNode> classesNamed(String name) {
    return Stream.concat(Stream.ofNullable(old.node(name)), use.generated.named(name).stream())
        .toList();
  }

  private Set<String> withSupertypes(String name) {
    Set<String> all = new LinkedHashSet<>();
    for (Deque<String> pending = new ArrayDeque<>(List.of(name)); !pending.isEmpty(); ) {
      String next = pending.pop();
      if (all.add(next)) {
        for (ClassNode node : classesNamed(next)) {
          Stream.ofNullable(node.superName).forEach(pending::add);
          pending.addAll(node.interfaces);
        }
      }
    }
    return all;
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
