package io.dogear.image.change;

import static io.dogear.image.change.BuildClasses.internalName;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_STATIC;

import io.dogear.image.change.method.MethodBody;
import io.dogear.image.stack.code.CallLocation;
import io.dogear.image.stack.code.FrameTypes;
import java.util.*;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.objectweb.asm.tree.*;

/**
 * Finds the callers of one build's methods, and so tells whether an instruction may have run before
 * a checkpoint and whether it may run after it. Where that is in doubt, the answer is yes. The
 * languages' runtime libraries are not searched: like the JDK, they call the program only through
 * their own interfaces.
 */
final class CallGraph {
  /** A side of the checkpoint. */
  enum Time {
    BEFORE,
    AFTER
  }

  /** An instruction, by its index in its method's {@link MethodBody}. */
  record Place(ClassNode owner, MethodNode method, int index) {}

  /** A place, and one of the methods that it names. */
  record Call(Place place, AbstractInsnNode instruction, CallTarget target) {
    boolean makesLambda() {
      return instruction instanceof InvokeDynamicInsnNode && !target.owner().isEmpty();
    }
  }

  final BuildClasses build;
  private final List<String> classes;
  private final Predicate<String> isLoaded;
  private final List<CallLocation> sites;
  private final boolean allRanksAreInMain;
  private final Map<MethodNode, List<Call>> callers = new HashMap<>();
  private final Map<MethodNode, List<Call>> calls = new HashMap<>();

  /**
   * @param classes those that the job has loaded or may load
   * @param siteInBuild gives a saved place in terms of this build
   */
  CallGraph(
      BuildClasses build,
      Collection<String> classes,
      Predicate<String> isLoaded,
      CodeInUse use,
      UnaryOperator<CallLocation> siteInBuild) {
    this.build = build;
    this.classes = classes.stream().filter(name -> !Languages.isRuntime(name)).toList();
    this.isLoaded = isLoaded;
    this.sites = use.sites.stream().map(siteInBuild).toList();
    this.allRanksAreInMain = use.allRanksAreInMain;
  }

  /** The classes whose files have any of these texts. Only they are worth parsing. */
  Stream<ClassNode> classesMentioning(String... texts) {
    return classes.stream()
        .filter(name -> Arrays.stream(texts).anyMatch(text -> build.mentions(name, text)))
        .flatMap(name -> Stream.ofNullable(build.node(name)));
  }

  /** The same, of the classes that the job has loaded. */
  Stream<ClassNode> loadedClassesMentioning(String... texts) {
    return classes.stream()
        .filter(isLoaded)
        .filter(name -> Arrays.stream(texts).anyMatch(text -> build.mentions(name, text)))
        .flatMap(name -> Stream.ofNullable(build.node(name)));
  }

  Stream<Call> callsIn(ClassNode owner) {
    return owner.methods.stream().flatMap(method -> callsIn(owner, method).stream());
  }

  List<Call> callsIn(ClassNode owner, MethodNode method) {
    return calls.computeIfAbsent(
        method,
        _ -> {
          List<Call> found = new ArrayList<>();
          int index = 0;
          for (AbstractInsnNode instruction : method.instructions) {
            for (CallTarget target : CallTarget.of(owner, instruction)) {
              found.add(new Call(new Place(owner, method, index), instruction, target));
            }
            index += instruction.getOpcode() >= 0 ? 1 : 0;
          }
          return found;
        });
  }

  /** The calls that may run a method, or make a lambda of it. */
  List<Call> callersOf(ClassNode owner, MethodNode method) {
    return callers.computeIfAbsent(
        method,
        _ ->
            classesMentioning(
                    method.name.equals("<init>") ? owner.name : method.name, "clojure/lang/Var")
                .flatMap(this::callsIn)
                .filter(call -> mayRun(call.target(), owner, method))
                .toList());
  }

  boolean mayRun(CallTarget target, ClassNode owner, MethodNode method) {
    if (!target.fits(method)) {
      return false;
    } else if (target.owner().isEmpty() || target.owner().equals(owner.name)) {
      return true;
    }
    return !method.name.equals("<init>")
        && (build.withSupertypes(target.owner()).contains(owner.name)
            || (!target.isExact() && build.withSupertypes(owner.name).contains(target.owner())));
  }

  /** Whether the JVM, the JDK or a language's runtime may call a method. */
  boolean mayBeCalledBack(ClassNode owner, MethodNode method) {
    if (method.name.equals("<clinit>")) {
      return true;
    }
    return isVirtual(method)
        && build.withSupertypes(owner.name).stream()
            .filter(type -> !type.matches("java/(lang/(Object|Record)|io/Serializable)"))
            .anyMatch(type -> Languages.isRuntime(type) || build.file(type) == null);
  }

  static boolean isVirtual(MethodNode method) {
    return (method.access & (ACC_STATIC | ACC_PRIVATE)) == 0 && !method.name.equals("<init>");
  }

  /** Whether any rank may run an instruction on one side of the checkpoint, or is saved in it. */
  boolean mayRun(Place place, Time time) {
    if (sitesIn(place).contains(place.index())) {
      return true;
    }
    Set<MethodNode> visited = new HashSet<>();
    for (Deque<Place> pending = new ArrayDeque<>(List.of(place)); !pending.isEmpty(); ) {
      Place next = pending.pop();
      if (time == Time.BEFORE && !isLoaded.test(next.owner().name)) {
        continue;
      } else if (mayRunInSavedFrame(next, time)) {
        return true;
      } else if (!visited.add(next.method())) {
        continue;
      } else if (mayBeCalledBack(next.owner(), next.method())) {
        return true;
      }
      List<Call> entries = callersOf(next.owner(), next.method());
      // Any other method without callers is called by reflection, if at all.
      boolean isMain = next.method().name.equals("main") && !sitesIn(next).isEmpty();
      if ((entries.isEmpty() && !(isMain && allRanksAreInMain))
          || (time == Time.AFTER && entries.stream().anyMatch(Call::makesLambda))) {
        return true;
      }
      entries.forEach(call -> pending.add(call.place()));
    }
    return false;
  }

  private boolean mayRunInSavedFrame(Place place, Time time) {
    return sitesIn(place).stream()
        .anyMatch(
            site ->
                time == Time.BEFORE
                    ? bodyOf(place).leadsTo(place.index(), site)
                    : bodyOf(place).leadsTo(site, place.index()));
  }

  MethodBody bodyOf(Place place) {
    return build.body(place.owner(), place.method());
  }

  /** The instructions at which threads are saved in the method of a place. */
  private List<Integer> sitesIn(Place place) {
    List<Integer> numbers =
        sites.stream()
            .filter(site -> internalName(site.className()).equals(place.owner().name))
            .filter(site -> site.method().equals(place.method().name))
            .filter(site -> site.descriptor().equals(place.method().desc))
            .map(CallLocation::call)
            .toList();
    return numbers.isEmpty()
        ? numbers
        : FrameTypes.callNumbers(bodyOf(place).instructions()).entrySet().stream()
            .filter(number -> numbers.contains(number.getValue()))
            .map(Map.Entry::getKey)
            .toList();
  }
}
